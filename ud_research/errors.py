"""The errors that commands print without a traceback."""


class InputError(ValueError):
    """A file, option or model given by the user cannot be used. The message names the cause."""


class LimitError(InputError):
    """A text is past a stated limit. The parser does not know its file, so the command adds that."""


def failure_cause(error: Exception) -> str:
    """For a job that failed while others go on."""
    return str(error) if isinstance(error, InputError) else repr(error)
