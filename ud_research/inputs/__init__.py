"""The NumPy arrays that the network takes, the same in training and in parsing."""
