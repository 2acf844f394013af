"""Parsing as sequence labelling, one encoder pass for each piece (Yasuoka, 2023)."""
