# A run keeps its own folder and log, so Hydra writes neither.
hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    subdir: .
  job:
    chdir: false
  hydra_logging:  # its own messages, without every library's notes of requests and plug-ins
    root: {level: WARNING}
    loggers:
      hydra: {level: INFO}
      hydra_plugins: {level: INFO}
  help:
    footer: Add --cfg job to see the options that a command gives, or pass --hydra-help for Hydra's own flags.
