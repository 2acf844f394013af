# One SLURM job for each sweep job: python train.py -m hydra/launcher=a100 trainer=ddp ...
# Set hydra.launcher.partition and hydra.launcher.account for your cluster.
defaults:
  - submitit_slurm
  - a100_node

gres: gpu:a100:4
signal_delay_s: 120
max_num_timeout: 20  # a job that runs out of time is queued again, and resumes
array_parallelism: 8
