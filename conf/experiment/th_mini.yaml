# @package _global_
# Thai, from the treebank alone. The pieces are learnt from its words.
defaults:
  - override /tokenizer: unigram

name: th_mini
data:
  treebank: UD_Thai-TUD
tokenizer:
  segmented: true
