# @package _global_
# Classical Chinese, from the treebank alone. Its sentences are short, so its windows are too.
defaults:
  - _self_
  - /recipe: joint
  - override /tokenizer: char

name: lzh_mini
data:
  treebank: UD_Classical_Chinese-Kyoto
encoder:
  window: 64
words: {dropout: 0.33}
finetune: {passage_words: 48, mask_rate: 0.1, swaps: 0.08}
