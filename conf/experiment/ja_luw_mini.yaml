# @package _global_
# Japanese long units. The text is that of ja_mini, so its pretrained encoder is found in the cache.
defaults:
  - _self_
  - /recipe: joint
  - override /tokenizer: mecab

name: ja_luw_mini
data:
  treebank: UD_Japanese-GSDLUW
finetune: {epochs: 14}
