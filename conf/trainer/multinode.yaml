# Run the same command on each node. Outside SLURM, set trainer.master_addr and trainer.node_rank.
devices: -1
nodes: 2
