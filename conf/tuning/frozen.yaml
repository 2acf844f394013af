# @package _global_
# The lower layers of a pretrained encoder run once, and a word layer learns from a mix of them.
encoder: {frozen: true, cache: true, keep_layers: 16, window: 256, mix_layers: true, mixed_layers: [-1, -3, -5, -7, -9, -13]}
words: {width: 256, dropout: 0.3}
finetune: {lr: '${unless_continuing:2e-3}', batch_pieces: 768, final_rate: 0.1, reference_epochs: 14}
