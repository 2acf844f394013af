defaults:
  - evaluate_schema
  - quiet
  - _self_
  - override hydra/job_logging: none

hydra:
  help:
    template: |
      Score a saved model on annotated data.

        ud-research evaluate model=RUN data.treebank=NAME_OR_FOLDER

      == Options, each set as key=value ==

      $CONFIG
      ${hydra.help.footer}
