# @package _global_
# The whole pipeline in about a minute, offline, on the model-labelled sample inside the package.
# Its scores only show that things work.
defaults:
  - _self_
  - /recipe: joint
  - override /tokenizer: char

name: demo
data:
  treebank: sample
encoder: {window: 48}
words: {width: 64}
pretrain: {epochs: 20, batch_pieces: 512}
finetune: {epochs: 50, batch_pieces: 256, passage_words: 32, checks: 4}
