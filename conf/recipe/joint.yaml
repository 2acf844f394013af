# @package _global_
# One network for everything.
