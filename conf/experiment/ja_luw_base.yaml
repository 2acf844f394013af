# @package _global_
# Japanese long units, from a pretrained encoder. Needs the `japanese` extra.
defaults: [base, _self_]

name: ja_luw_base
data:
  treebank: UD_Japanese-GSDLUW
encoder:
  name: tohoku-nlp/bert-base-japanese-v3
