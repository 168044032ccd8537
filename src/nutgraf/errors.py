"""Errors that a user can act on. Each message is one line that names the cause."""


class NutgrafError(Exception):
    """Base of every error that nutgraf raises on purpose."""


class InputError(NutgrafError, ValueError):
    """A text, file or option that cannot be used."""


class ModelError(NutgrafError):
    """A model that cannot be found, downloaded or run."""
