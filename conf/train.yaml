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
  callbacks:
    summary: {_target_: ud_research.cli.sweep_summary.SweepSummary}
  help:
    header: |
      Train a tokenizer, an encoder and a parser on a treebank, and score them.

        ud-research train +experiment=demo
        ud-research train +experiment=mini data.treebank=NAME_OR_FOLDER run_dir=runs/a
        ud-research train -m +experiment=demo sweep=seeds seed=1,2,3
