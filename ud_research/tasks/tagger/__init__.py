"""A stand-alone model for tokens and UPOS (Yasuoka, 2022)."""
