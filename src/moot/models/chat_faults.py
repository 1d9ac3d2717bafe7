"""Say why a call to a chat model brought no reply, and whether another try may help."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass

from moot.errors import ChatError
from moot.models.chat_keys import ProviderKey
from moot.types.envelope.content import get

_MAX_DETAIL_CHARACTERS = 300
_STATUS_OF_CODE = {"server_error": 500, "rate_limit_exceeded": 429}


class CallError(ChatError):
    """A call that brought no reply. `status` is the HTTP error status, if any; `retry_after` is in seconds.

    `detail` is the server's own words. `unusable` says that a response came, and could not be read.
    `turned_away` says that the server did no work, and so bills none.
    """

    def __init__(
        self,
        message: str,
        *,
        status: int | None = None,
        retry_after: float | None = None,
        retryable: bool = False,
        timed_out: bool = False,
        detail: str = "",
        unusable: bool = False,
        turned_away: bool = False,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after
        self.retryable = retryable
        self.timed_out = timed_out
        self.detail = detail
        self.unusable = unusable
        self.turned_away = turned_away


@dataclass(frozen=True)
class Faults:
    """Puts one endpoint's faults into words, without its key."""

    model: str
    base_url: str | None
    key: ProviderKey | None

    def in_body(self, body: object) -> CallError | None:
        """The error in a response with HTTP 200. Gateways send that status before the model has begun."""
        choices = get(body, "choices")
        error = get(body, "error") or get(choices[0] if isinstance(choices, list) and choices else None, "error")
        if not error:
            return None
        code = str(get(error, "code") or get(error, "type"))
        status = int(code) if len(code) == 3 and code.isdecimal() else _STATUS_OF_CODE.get(code)
        detail = self._detail(error)
        message = f"{self.model} failed with {f'error {status}' if status else 'an error'} in its response{detail}"
        return CallError(message, status=status, detail=detail, retryable=status is not None and _is_transient(status))

    def describe(self, error: Exception, timeout: float) -> CallError:
        from pydantic_ai import exceptions

        if isinstance(error, exceptions.ModelHTTPError):
            status, detail = error.status_code, self._detail(error.body)
            return CallError(
                f"{self.model} failed with HTTP {status}{detail}",
                status=status,
                detail=detail,
                retry_after=error.retry_after or _seconds_in(error.headers or {}),
                retryable=_is_transient(status) and not isinstance(error, exceptions.ModelQuotaExceededError),
                turned_away=True,
            )
        if (redirect := getattr(error.__cause__, "status_code", None)) in range(300, 400):
            message = f"{self.model} sent a redirect (HTTP {redirect}), which is not followed"
            return CallError(message, status=redirect, turned_away=True)
        if isinstance(error, TimeoutError | exceptions.ModelTimeoutError | exceptions.ModelRequestTimeout):
            return CallError(f"{self.model} timed out after {timeout:g} s", retryable=True, timed_out=True)
        if isinstance(error, exceptions.ModelConnectionError):
            return CallError(
                f"{self.model}: the connection to {self.base_url or 'its provider'} failed", retryable=True
            )
        if isinstance(error, exceptions.UserError):
            return CallError(f"{self.model} cannot be asked with these settings{self._detail(str(error))}")
        # Parsers quote shortened input, where part of a key would go unrecognised: give only the kind of error.
        detail = self._detail(error.body) if isinstance(error, exceptions.ModelAPIError) else ""
        return CallError(f"{self.model} sent an unusable response ({type(error).__name__}){detail}", unusable=True)

    def _detail(self, body: object) -> str:
        """The server's own words, as one short printable line."""
        for name in ("error", "message"):
            if isinstance(body, Mapping):
                body = body.get(name, body)
        if not body:
            return ""
        text = body if isinstance(body, str) else json.dumps(body, default=str)
        shown = (self.key.hide_in(text) if self.key else text)[:_MAX_DETAIL_CHARACTERS]
        return ": " + "".join(character if character.isprintable() else " " for character in shown).strip()


def _is_transient(status: int) -> bool:
    return status in (408, 429) or status >= 500


def _seconds_in(headers: Mapping[str, str]) -> float | None:
    """pydantic-ai reads a Retry-After only in whole seconds, and servers also send fractions."""
    try:
        seconds = float(headers.get("retry-after", ""))
    except ValueError:
        return None
    return seconds if 0 <= seconds < math.inf else None
