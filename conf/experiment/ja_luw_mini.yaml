# @package _global_
# Japanese long units. The text is that of ja_mini, so its pretrained encoder is found in the cache.
defaults:
  - override /tokenizer: mecab

name: ja_luw_mini
data:
  treebank: UD_Japanese-GSDLUW
