# @package _global_
# English, from a pretrained encoder.
defaults: [base, _self_]

name: en_base
data:
  treebank: UD_English-EWT
encoder:
  name: FacebookAI/roberta-base
