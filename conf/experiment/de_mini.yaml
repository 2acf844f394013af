# @package _global_
# German, from the treebank alone.
defaults:
  - _self_
  - /recipe: joint
  - override /tokenizer: wordpiece

name: de_mini
data:
  treebank: UD_German-GSD
tokenizer:
  book_size: 30000
