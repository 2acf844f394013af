# All GPUs of this node, or two CPU processes if it has none.
devices: -1
