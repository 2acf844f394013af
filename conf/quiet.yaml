# A run keeps its own folder and log, so Hydra writes neither.
hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    subdir: .
  job:
    chdir: false
