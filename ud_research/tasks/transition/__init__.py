"""Transition-based parsing from the vectors of a few words around the stack (Kiperwasser and Goldberg, 2016)."""
