"""Read API keys from the environment, and keep them out of what is shown or logged."""

import json
import logging
import os
import re
from collections.abc import Sequence

from moot.errors import UsageError

HIDDEN = "[key]"
_LOGGING_PACKAGES = ("anthropic", "google_genai", "httpcore2", "httpx2", "openai", "pydantic_ai")


class ProviderKey:
    """An API key whose repr does not show it."""

    def __init__(self, value: str) -> None:
        self.value = value

    def __repr__(self) -> str:
        return HIDDEN

    def hide_in(self, text: str) -> str:
        quoted = json.dumps(self.value)[1:-1]
        for spelling in dict.fromkeys((quoted.replace("/", r"\/"), quoted, self.value)):
            text = text.replace(spelling, HIDDEN)
        return text


def read_key(variables: Sequence[str], model: str) -> ProviderKey:
    """The key in the first of `variables` that is set."""
    for variable in variables:
        if value := os.environ.get(variable, "").strip():
            if not re.fullmatch(r"[!-~]+", value):
                raise UsageError(f"The key for {model} in {variable} has a space or a character outside ASCII.")
            return ProviderKey(value)
    if all(re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable) for variable in variables):
        raise UsageError(f"{model} needs a key: set {' or '.join(variables)}.")
    # This may be the key itself, given by mistake, so it is not repeated.
    raise UsageError(f"{model} needs a key, and api_key_env names no variable that is set. Give the name, not the key.")


class _KeyFilter(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self.keys: dict[str, ProviderKey] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        for key in list(self.keys.values()):
            if (hidden := key.hide_in(message := record.getMessage())) != message:
                record.msg, record.args = hidden, None
        return True


_FILTER = _KeyFilter()


def keep_out_of_logs(key: ProviderKey) -> None:
    """Filter the client libraries' loggers, which repeat a server's status line and headers. Import them first."""
    _FILTER.keys[key.value] = key
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in _LOGGING_PACKAGES:
            logging.getLogger(name).addFilter(_FILTER)
