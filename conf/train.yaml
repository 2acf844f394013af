# Every option and its default: python train.py --cfg job. See docs/configuration.md.
defaults:
  - train_schema
  - quiet
  - _self_
  - tokenizer: auto
  - encoder: modernbert
  - segmenter: joint
  - parser: biaffine
  - trainer: auto
  - logger: csv
  - override hydra/job_logging: none

hydra:
  sweep:
    # run_dir if it is given, else runs/SWEEP, else a new folder.
    dir: ${sweep_folder:${run_dir},${sweep},${name}}
