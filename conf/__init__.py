"""Hydra configs. This file makes the folder a part of the wheel."""
