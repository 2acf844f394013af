# @package _global_
# Thai, from a pretrained encoder.
defaults: [base, _self_]

name: th_base
data:
  treebank: UD_Thai-TUD
