# @package _global_
# Japanese short units, from the treebank alone. Needs the `japanese` extra.
defaults:
  - _self_
  - /recipe: joint
  - override /tokenizer: mecab

name: ja_mini
data:
  treebank: UD_Japanese-GSD
finetune: {epochs: 14}
