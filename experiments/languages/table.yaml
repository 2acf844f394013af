caption: German is trained on the dev file of UD_German-GSD and on UD_German-PUD, less a tenth of each that is held out as dev. lzh_small read 1.74 million characters of the Kanseki Repository.
page: ../../docs/results.md
split: test
columns: [Release, Tokens, Sentences, Words, UPOS, XPOS, UFeats, AllTags, Lemmas, UAS, LAS, CLAS, MLAS, BLEX, minutes]
rows:
  lzh_mini: {overrides: [+experiment=lzh_mini], seeds: [0, 1, 2], Release: Kyoto 2.4}
  fr_mini: {overrides: [+experiment=fr_mini], seeds: [0, 1, 2], Release: Sequoia 2.16}
  en_mini: {overrides: [+experiment=en_mini], Release: EWT 2.16}
  de_mini:
    overrides: [+experiment=de_mini, "data.train=[UD_German-GSD:dev,UD_German-PUD:test]", "data.dev=[]", finetune.epochs=20]
    Release: GSD 2.16, PUD 2.17
  ja_mini: {overrides: [+experiment=ja_mini], Release: GSD March 2022}
  ja_luw_mini: {overrides: [+experiment=ja_luw_mini], Release: GSDLUW March 2022}
  th_mini: {overrides: [+experiment=th_mini], Release: TUD 2.17}
  lzh_small: {overrides: [+experiment=lzh_small], Release: Kyoto 2.4}
  # On a budget that a CPU can meet.
  lzh_base:
    overrides: [+experiment=lzh_base, finetune.epochs=5, encoder.frozen_layers=6, finetune.checks=1]
    Release: Kyoto 2.4
  fr_base:
    overrides: [+experiment=fr_base, finetune.epochs=2, encoder.frozen_layers=6, finetune.checks=1]
    Release: Sequoia 2.16
