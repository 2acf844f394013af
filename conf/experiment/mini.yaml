# @package _global_
# Any treebank: pass data.treebank=NAME_OR_FOLDER. The tokenizer and the schedule follow from the data.
defaults:
  - _self_
  - /recipe: joint

name: mini
segmenter: {width: 64}
words: {dropout: 0.3}
finetune:
  reference_epochs: 42
  loss_weights: {feats: 0.8}
