# @package _global_
# English, from the treebank alone, which is large enough to gain from a wider word layer.
defaults:
  - _self_
  - /recipe: joint
  - override /tokenizer: wordpiece

name: en_mini
data:
  treebank: UD_English-EWT
words: {width: 160}
finetune: {mask_rate: 0.05}
