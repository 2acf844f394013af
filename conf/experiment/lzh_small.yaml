# @package _global_
# Classical Chinese, with a larger encoder that is pretrained on raw text too.
defaults: [lzh_mini, _self_]

name: lzh_small
encoder: {layers: 3, width: 128, heads: 4, feed_forward: 256, lr: '${unless_continuing:5e-4}'} # a low learning rate keeps what it has read
pretrain:
  corpora: [{path: wikimedia/wikipedia, name: 20231101.zh-classical, max_characters: 2000000}]
  epochs: 7
finetune: {epochs: 32}
