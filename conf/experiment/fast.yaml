# @package _global_
# A small student of a large model: pass data.treebank=NAME_OR_FOLDER and 'distill.corpora=[FILE]'.
defaults: [mini, _self_]

name: fast
distill: {enabled: true}
pretrain: {enabled: false}
encoder: {dropout: 0.05}
words: {width: 176, max_features: 60000, dropout: 0.12, feature_dropout: 0.15}
finetune: {lr: '${unless_continuing:5e-3}', batch_pieces: 2048, reference_epochs: 30, warmup: 0.03, final_rate: 0.04, average: 0.01, mask_rate: 0.04, swaps: 0.0}
