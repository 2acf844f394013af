caption: The last three columns are published LAS.
page: README.md
overrides: [+experiment=mini]
split: test
conditions: [raw]
columns: [Release, Words, Sentences, UPOS, UFeats, Lemmas, UAS, minutes, LAS, UDPipe 1, Stanza, UDPipe 2]
rows:
  Afrikaans AfriBooms: {overrides: [data.treebank=UD_Afrikaans-AfriBooms], Release: "2.17", UDPipe 1: 77.6, Stanza: 86.1, UDPipe 2: 87.6}
  Coptic Scriptorium: {overrides: [data.treebank=UD_Coptic-Scriptorium], Release: "2.15", UDPipe 1: 41.8, Stanza: 64.4, UDPipe 2: 50.3}
  Hungarian Szeged: {overrides: [data.treebank=UD_Hungarian-Szeged], Release: "2.17", UDPipe 1: 67.2, Stanza: 78.6, UDPipe 2: 84.6}
  Korean GSD: {overrides: [data.treebank=UD_Korean-GSD], Release: "2.10", UDPipe 1: 61.5, Stanza: 83.7, UDPipe 2: 84.9}
  Maltese MUDT: {overrides: [data.treebank=UD_Maltese-MUDT], Release: "2.15", UDPipe 1: 71.8, Stanza: 78.2, UDPipe 2: 79.5}
  Marathi UFAL: {overrides: [data.treebank=UD_Marathi-UFAL], Release: "2.17", UDPipe 1: 49.5, Stanza: 59.6, UDPipe 2: 59.9}
  Tamil TTB: {overrides: [data.treebank=UD_Tamil-TTB], Release: "2.17", UDPipe 1: 52.0, Stanza: 51.0, UDPipe 2: 62.1}
  Turkish IMST: {overrides: [data.treebank=UD_Turkish-IMST], Release: "2.15", UDPipe 1: 55.1, Stanza: 64.1, UDPipe 2: 69.3}
  Uyghur UDT: {overrides: [data.treebank=UD_Uyghur-UDT], Release: "2.17", UDPipe 1: 56.7, Stanza: 63.4, UDPipe 2: 64.9}
  Wolof WTB: {overrides: [data.treebank=UD_Wolof-WTB], Release: "2.17", UDPipe 1: 70.9, Stanza: 77.3, UDPipe 2: 78.0}
