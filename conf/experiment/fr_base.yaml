# @package _global_
# French, from a pretrained encoder.
defaults: [base, _self_]

name: fr_base
data:
  treebank: UD_French-Sequoia
