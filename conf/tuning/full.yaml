# @package _global_
# Every layer of a pretrained encoder learns. Meant for a GPU.
encoder:
  lr: '${unless_continuing:1e-4}'
  frozen_layers: 0 # a treebank would move few of the embeddings, and they can be most of the parameters
words: {width: 256, layers: 1, dropout: 0.2}
finetune: {lr: '${unless_continuing:2e-3}', batch_pieces: 384, mask_rate: 0.05, swaps: 0.0, final_rate: 0.0, average: 0.0}
