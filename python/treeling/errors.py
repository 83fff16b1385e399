"""These are the errors that a user can act on. The command line prints no traceback for them."""

__all__ = ["InputError", "ModelError", "TreelingError", "brief"]


class TreelingError(Exception):
    """This is the base of Treeling's errors.

    The message is one paragraph: where, what is wrong, and what to do.
    """


class InputError(TreelingError, ValueError):
    """A file, text or setting cannot be used."""


class ModelError(TreelingError):
    """A model or encoder is missing, damaged or out of reach."""


def brief(error: Exception) -> str:
    """Return the start of another library's message, to quote inside one of ours."""
    return str(error).strip().partition("\n")[0][:200].rstrip(". ")
