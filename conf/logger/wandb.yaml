# CSV files are still written. Needs the `wandb` extra.
wandb: true
