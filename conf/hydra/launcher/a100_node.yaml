# What one job asks for. a100 submits it to SLURM, and a100_local tries it on this machine.
nodes: ${trainer.nodes}
tasks_per_node: 1  # the task starts one process for each GPU itself
cpus_per_task: 32
mem_gb: 240
timeout_min: 1440
