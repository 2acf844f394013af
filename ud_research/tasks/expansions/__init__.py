"""Multiword tokens that only the syntax tells from plain words, such as French *des*."""
