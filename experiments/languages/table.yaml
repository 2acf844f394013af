caption: German is trained on the dev file of UD_German-GSD and on UD_German-PUD, less a tenth of each that is held out as dev.
page: ../../docs/results.md
split: dev
columns: [Release, Words, Sentences, UPOS, UFeats, Lemmas, UAS, LAS, MLAS, BLEX, minutes]
rows:
  lzh_mini: {overrides: [+experiment=lzh_mini], Release: Kyoto 2.4}
  en_mini: {overrides: [+experiment=en_mini], Release: EWT 2.16}
  fr_mini: {overrides: [+experiment=fr_mini], Release: Sequoia 2.16}
  de_mini:
    overrides: [+experiment=de_mini, "data.train=[UD_German-GSD:dev,UD_German-PUD:test]", "data.dev=[]"]
    Release: GSD 2.16, PUD 2.17
  ja_mini: {overrides: [+experiment=ja_mini], Release: GSD March 2022}
  ja_luw_mini: {overrides: [+experiment=ja_luw_mini], Release: GSDLUW March 2022}
  th_mini: {overrides: [+experiment=th_mini], Release: TUD 2.17}
