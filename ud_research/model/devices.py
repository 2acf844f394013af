"""The device that a user names."""

import torch

from ud_research.errors import InputError


def check_device(device: str) -> None:
    try:
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"The device {device} cannot be used: {error}") from error
