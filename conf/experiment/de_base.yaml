# @package _global_
# German, from a pretrained encoder.
defaults: [base, _self_]

name: de_base
data:
  treebank: UD_German-GSD
