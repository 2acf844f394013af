# @package _global_
defaults: [demo, _self_]

name: example
tasks:
  depth: {_target_: ud_example.task.Depth, deepest: 4}
pretrain:
  objective: {_target_: ud_example.spans.SpanMasking, length: 2}
finetune:
  loss_weights: {depth: 0.2}
trainer:
  callbacks:
    - _target_: ud_example.callback.GradientNorm
