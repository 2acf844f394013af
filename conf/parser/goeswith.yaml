# @package _global_
# The adjacency matrix by sequence labelling. The encoder does all of its work, so it is larger.
defaults: [/goeswith_options@parser, _self_]
parser: {kind: goeswith}
encoder: {layers: 3, local_window: 64}
finetune: {batch_pieces: 256, lr: '${unless_continuing:3e-3}'}
