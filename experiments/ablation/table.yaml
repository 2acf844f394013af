caption: UD_Classical_Chinese-Kyoto 2.4. lzh_small read 1.74 million characters of the Kanseki Repository.
page: ../../docs/results.md
columns: [Sentences, UPOS, UAS, LAS, minutes]
baseline: lzh_mini
rows:
  lzh_mini: [+experiment=lzh_mini]
  no pretraining: [+experiment=lzh_mini, pretrain.enabled=false]
  no word layer: [+experiment=lzh_mini, words.layers=0, words.max_features=0]
  no joint decoding: [+experiment=lzh_mini, segmenter=boundary]
  lzh_small: [+experiment=lzh_small]
