# The paper's own corpora and encoders. This has never been run: see ../README.md for what it needs.
overrides: [+experiment=mini, "data.train=[UD_Japanese-BCCWJ,UD_Japanese-GSD]", "data.dev=[UD_Japanese-BCCWJ]", finetune.styles=false]
sets:
  BCCWJ: UD_Japanese-BCCWJ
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
  Tohoku: [parser=diaparser, encoder=hub, encoder.name=tohoku-nlp/bert-base-japanese, encoder.attention_layer=6]
  T5: [parser=diaparser, encoder=hub, encoder.name=encoders/historical-t5, encoder.attention_layer=6]
  UPOS: {overrides: [parser=upos], conditions: [gold+tags]}
  transition: [parser=transition]
