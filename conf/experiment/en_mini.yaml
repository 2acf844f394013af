# @package _global_
# English, from the treebank alone.
defaults:
  - override /tokenizer: wordpiece

name: en_mini
data:
  treebank: UD_English-EWT
