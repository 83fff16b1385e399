"""Errors that a user can act on. The command line prints them without a traceback."""


class TreelingError(Exception):
    """Base class. The message is one paragraph: where, what is wrong, and what to do."""


class InputError(TreelingError, ValueError):
    """A file, text or setting that cannot be used."""


class ModelError(TreelingError):
    """A model or encoder that is missing, damaged or out of reach."""


def brief(error: Exception) -> str:
    """Another library's message, to quote inside one of ours."""
    return str(error).strip().partition("\n")[0][:200].rstrip(". ")
