"""Lemmas, from a lexicon or by an edit script."""
