caption: UD_Classical_Chinese-Kyoto 2.4. Speed is from raw text, in the engine that the model uses by default.
page: ../../docs/results.md
overrides: [+experiment=lzh_mini]
columns: [Sentences, UPOS, UAS, LAS, minutes, speed]
conditions: [raw, gold, gold+tags]
baseline: biaffine
rows:
  biaffine: []
  six-label splitter: [segmenter=labels, splitter.epochs=20]
  transition: [parser=transition]
  goeswith: [parser=goeswith, finetune.epochs=20, finetune.checks=4]
  frozen BiLSTM: [parser=diaparser, encoder.layers=3, finetune.epochs=12, finetune.checks=3]
  UPOS-only: [parser=upos, finetune.epochs=20, finetune.checks=4]
  book: [recipe=book]
