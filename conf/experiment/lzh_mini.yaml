# @package _global_
# Classical Chinese, from the treebank alone.
defaults:
  - override /tokenizer: char

name: lzh_mini
data:
  treebank: UD_Classical_Chinese-Kyoto
