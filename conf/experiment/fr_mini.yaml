# @package _global_
# French, from the treebank alone.
defaults:
  - _self_
  - /recipe: joint
  - override /tokenizer: wordpiece

name: fr_mini
data:
  treebank: UD_French-Sequoia
tokenizer:
  book_size: 30000
