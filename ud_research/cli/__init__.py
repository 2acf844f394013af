"""Hydra entry points and ordinary commands."""
