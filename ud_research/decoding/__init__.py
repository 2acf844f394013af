"""Decoders: they take scores and know nothing of the network."""
