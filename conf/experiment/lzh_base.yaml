# @package _global_
# Classical Chinese, from a pretrained encoder.
defaults: [base, _self_]

name: lzh_base
data:
  treebank: UD_Classical_Chinese-Kyoto
encoder:
  name: google-bert/bert-base-chinese
finetune:
  passage_words: 48
