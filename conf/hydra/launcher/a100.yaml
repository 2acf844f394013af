# One SLURM job for each sweep job: python train.py -m hydra/launcher=a100 trainer=ddp ...
# Set hydra.launcher.partition and hydra.launcher.account for your cluster.
defaults:
  - submitit_slurm

nodes: ${trainer.nodes}
tasks_per_node: 1  # the task starts one process for each GPU itself
gres: gpu:a100:4
cpus_per_task: 32
mem_gb: 240
timeout_min: 1440
signal_delay_s: 120
max_num_timeout: 20  # a job that runs out of time is queued again, and resumes
array_parallelism: 8
