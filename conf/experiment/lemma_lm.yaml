# @package _global_
# A small BERT over the lemmas of data.treebank, for `ud-research vectors`. No parser is trained.
defaults:
  - _self_
  - override /tokenizer: word
  - override /encoder: modernbert

name: lemma_lm
stages: [pretrain]
tokenizer: {min_count: 2}
encoder: {layers: 4, width: 128, heads: 4, feed_forward: 256}
pretrain: {lemmas: true}
