overrides: [+experiment=mini, encoder.layers=1, encoder.width=16, encoder.heads=2, encoder.feed_forward=16, encoder.window=32,
  words.width=16, words.layers=1, segmenter.width=16, pretrain.max_steps=3, pretrain.batch_pieces=128, finetune.max_steps=4,
  finetune.batch_pieces=128, finetune.passage_words=16, finetune.checks=1, tokenizer.vocab_size=30, trainer.threads=1,
  trainer.accelerator=cpu, data.treebank=toy, pretrain.enabled=false]
conditions: [gold]
rows:
  a: []
columns: [LAS]
seeds: [0, 1]
