"""Parsing files: one after another into a stream, or a whole folder into a folder of results."""
