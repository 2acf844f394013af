# @package _global_
# Any treebank, from a large pretrained encoder: pass data.treebank=NAME_OR_FOLDER. It finishes on a laptop.
defaults:
  - _self_
  - /recipe: joint
  - /tuning: adapters
  - override /encoder: hub

name: large
encoder:
  name: FacebookAI/xlm-roberta-large
