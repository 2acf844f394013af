"""Constraints on token and sentence boundaries, by Unicode class and the treebank's own words.

Each has a name, and holds unless the training data contradicts it. Where none applies, the model decides.
"""
