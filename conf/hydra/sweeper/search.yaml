# Optuna on best raw dev LAS: python train.py -m hydra/sweeper=search +experiment=lzh_mini
# These are fine-tuning options, so all trials share one pretrained encoder.
defaults:
  - optuna

direction: maximize
study_name: ${name}
n_trials: 20
n_jobs: 1
max_failure_rate: 1.0  # a failed trial does not end the search
sampler:
  seed: 0
  n_startup_trials: 5
params:
  finetune.lr: tag(log, interval(1e-3, 1e-2))
  finetune.mask_rate: interval(0.05, 0.3)
  words.dropout: interval(0.2, 0.5)
