caption: Trained on UD_Japanese-GSD (March 2022). Frozen mBERT stands in for Tohoku BERT. Modern is of 2022.
page: README.md
overrides: [+experiment=ja_mini]
sets:
  GSD: UD_Japanese-GSD
  Modern: UD_Japanese-Modern
  Modern, iobj as obl: {source: UD_Japanese-Modern, relabel: [iobj=obl]}
  Yukiguni: UniDic2UD-benchmark/yukiguni.conllu
  Maihime: UniDic2UD-benchmark/maihime.conllu
conditions: [gold]
columns: [UAS, LAS]
intervals: true
errors: [GSD, Modern]
rows:
  default: []
  # The others have short schedules.
  default, short: [pretrain.enabled=false, finetune.epochs=5, finetune.checks=1]
  transition: [parser=transition, pretrain.enabled=false, finetune.epochs=5, finetune.checks=1]
  UPOS-only:
    overrides: [parser=upos, pretrain.enabled=false, finetune.epochs=5, finetune.checks=1]
    conditions: [gold+tags]
  frozen mBERT:
    [parser=diaparser, encoder=hub, encoder.name=google-bert/bert-base-multilingual-cased, encoder.attention_layer=6,
     words.width=200, parser.arc_width=200, finetune.epochs=4, finetune.checks=1]
