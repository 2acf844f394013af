# @package _global_
# Classical Chinese, with a larger encoder that is pretrained on raw text too. docs/data.md says what the file is.
defaults: [lzh_mini, _self_]

name: lzh_small
encoder: {layers: 3, width: 128, heads: 4, feed_forward: 256, lr: '${unless_continuing:5e-4}'} # a low learning rate keeps what it has read
pretrain:
  corpora: [text/lzh_kanripo.txt]
  epochs: 7
finetune: {epochs: 32}
