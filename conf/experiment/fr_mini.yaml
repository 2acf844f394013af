# @package _global_
# French, from the treebank alone.
defaults:
  - override /tokenizer: wordpiece

name: fr_mini
data:
  treebank: UD_French-Sequoia
