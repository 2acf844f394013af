# @package _global_
# German, from the treebank alone.
defaults:
  - override /tokenizer: wordpiece

name: de_mini
data:
  treebank: UD_German-GSD
