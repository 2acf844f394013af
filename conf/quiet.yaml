# A run keeps its own folder and log, so Hydra writes neither.
hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    subdir: .
  job:
    chdir: false
  hydra_logging:
    loggers:
      alembic: {level: WARNING}  # or it lists its plug-ins before each Optuna search
  help:
    footer: Add --cfg job to see the options that a command gives, or pass --hydra-help for Hydra's own flags.
