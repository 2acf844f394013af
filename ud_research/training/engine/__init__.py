"""Training any objective with Lightning, on any number of devices."""
