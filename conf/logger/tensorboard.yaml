# CSV files are still written. To see the curves: pip install tensorboard && tensorboard --logdir runs
tensorboard: true
