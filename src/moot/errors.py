"""Every error that moot raises on purpose, by what the caller can do about it."""


class MootError(Exception):
    """The root of moot's errors."""


class InputError(MootError, ValueError):
    """One item is malformed or past a limit. Fix that item; others are unaffected."""


class UsageError(MootError, ValueError):
    """A setting is wrong, or a whole file cannot be read. Nothing can go on until it is fixed."""


class ChatError(MootError):
    """A chat model gave no usable reply. The message names the model and the cause, and never holds a key."""


class ModelUnavailableError(MootError):
    """A model or optional package is needed and cannot be had. The message names the ways on."""
