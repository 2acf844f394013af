# @package _global_
# As frozen, but its top layers learn through low-rank adapters.
defaults: [frozen, _self_]
encoder: {frozen: false, frozen_layers: -4, adapter_rank: 32, lr: '${unless_continuing:5e-4}'}
