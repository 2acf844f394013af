"""A stand-alone model for sentences (Yasuoka, 2022)."""
