"""Contextual vectors of words and sentences: writing, searching and plotting them."""
