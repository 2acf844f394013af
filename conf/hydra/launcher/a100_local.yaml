# The jobs of a100, as processes on this machine. They all start at once.
defaults:
  - submitit_local
  - a100_node
