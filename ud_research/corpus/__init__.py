"""Sentences, CoNLL-U files and treebanks."""
