# @package _global_
# The DiaParser set-up of Ozaki et al., meant for encoder=hub. encoder.attention_layer=-1 adds attention to the arcs.
defaults: [/biaffine_options@parser, _self_]
parser: {kind: biaffine, arc_width: 500, relation_width: 100, dropout: 0.33}
encoder: {frozen: true, cache: true, mix_layers: true}
words: {width: 400, layers: 2, max_features: 0}
finetune: {lr: '${unless_continuing:2e-3}'}
