"""The error that commands print without a traceback."""


class InputError(ValueError):
    """A file, option or model given by the user cannot be used. The message names the cause."""
