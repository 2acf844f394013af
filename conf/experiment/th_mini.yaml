# @package _global_
# Thai, from the treebank alone. The pieces are learnt from its words.
defaults:
  - _self_
  - /recipe: joint
  - override /tokenizer: unigram

name: th_mini
data:
  treebank: UD_Thai-TUD
tokenizer:
  segmented: true
  book_size: 3000
