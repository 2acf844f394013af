# @package _global_
# English, from the treebank alone.
defaults:
  - _self_
  - /recipe: joint
  - override /tokenizer: wordpiece

name: en_mini
data:
  treebank: UD_English-EWT
