# @package _global_
# As large, from an encoder of a third of the size: pass data.treebank=NAME_OR_FOLDER.
defaults: [large, _self_]

name: base
encoder:
  name: FacebookAI/xlm-roberta-base
