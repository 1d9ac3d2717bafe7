"""Every error that a caller sees, in one shape."""

import logging
import re
import traceback
from typing import Any

from moot.api.completions import error_body
from moot.errors import ChatError, InputError, ModelUnavailableError, MootError, UsageError
from moot.store.database import DatabaseUnavailableError

_NAMES = {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    413: "too_large",
    429: "daily_limit",
    503: "unavailable",
    504: "deadline_exceeded",
}


class RefusedError(MootError):
    def __init__(self, status: int, message: str, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after

    def __reduce__(self) -> tuple[type["RefusedError"], tuple[int, str, int | None]]:
        return type(self), (self.status, self.cause, self.retry_after)

    @property
    def body(self) -> dict[str, str]:
        return {"error": _NAMES.get(self.status, "internal"), "message": str(self)}

    @property
    def openai_body(self) -> dict[str, Any]:
        """For the routes that OpenAI's clients call."""
        named = re.match(r"([\w.\[\]]+): ", str(self))
        code = {401: "invalid_api_key", 404: "model_not_found"}.get(self.status, self.body["error"])
        return error_body(self.status, str(self), code, named[1] if named else None)


def as_refusal(error: Exception) -> RefusedError:
    if isinstance(error, RefusedError):
        return error
    if isinstance(error, InputError | UsageError):
        return RefusedError(400, str(error))
    if isinstance(error, DatabaseUnavailableError | ModelUnavailableError | ChatError):
        return RefusedError(503, str(error), retry_after=5)
    # An error's own message may quote the request, so only its type and place are logged.
    place = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("moot").error("unexpected %s\n%s", type(error).__name__, place)
    return RefusedError(500, "an unexpected fault; the server's log has its place")
