# wandb sweep experiments/wandb_sweep.yaml, then start the agents that it prints.
program: train.py
method: bayes
metric:
  name: dev/best
  goal: maximize
parameters:  # flat, dotted names: Hydra cannot read nested ones
  finetune.lr:
    distribution: log_uniform_values
    min: 0.001
    max: 0.01
  finetune.mask_rate:
    values: [0.1, 0.15, 0.25]
  words.dropout:
    values: [0.25, 0.33, 0.45]
command:
  - ${env}
  - ${interpreter}
  - ${program}
  - +experiment=lzh_mini
  - logger=wandb
  - ${args_no_hyphens}
