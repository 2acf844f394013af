# @package _global_
# Japanese short units, from a pretrained encoder. Needs the `japanese` extra.
defaults: [base, _self_]

name: ja_base
data:
  treebank: UD_Japanese-GSD
encoder:
  name: tohoku-nlp/bert-base-japanese-v3
