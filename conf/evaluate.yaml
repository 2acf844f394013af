defaults:
  - evaluate_schema
  - quiet
  - _self_
  - override hydra/job_logging: none
