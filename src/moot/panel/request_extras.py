"""What moot asks of a chat server unbidden, and gives up where the server will not have it."""

import re
from typing import Literal

from moot.models.chat_faults import CallError

Extra = Literal["log-probabilities", "structured output"]
LOGPROBS: Extra = "log-probabilities"
STRUCTURE: Extra = "structured output"

NAMED_BY = {
    LOGPROBS: re.compile(r"log[ _-]?prob", re.IGNORECASE),
    STRUCTURE: re.compile(
        r"response[ _]?(?:format|mime)|output[ _](?:format|config)|text\.format|schema|structured|grammar|json mode",
        re.IGNORECASE,
    ),
}
# OpenRouter gives 404 where no host takes a parameter, and OpenAI 403 for log-probabilities.
_REJECTIONS = (400, 403, 404, 415, 422, 501)
_SERVER_ERRORS_BEFORE_DOUBT = 2


class Extras:
    """The extras of one call. `rejected` is the seat's own, and outlasts the call."""

    def __init__(self, wanted: list[Extra], rejected: set[Extra]) -> None:
        self._wanted, self._rejected = wanted, rejected
        self._suspect: Extra | None = None
        self._server_errors = 0
        self.dropped: list[Extra] = []

    @property
    def active(self) -> list[Extra]:
        return [extra for extra in self._wanted if extra not in self.dropped and extra not in self._rejected]

    def drop_named(self, error: CallError, sent: list[Extra]) -> bool:
        """Give up, for good, an extra that the error names. Returns whether there was one."""
        if error.status not in (*_REJECTIONS, 500):
            return False
        for extra in sent:
            if NAMED_BY[extra].search(error.detail):
                self.dropped.append(extra)
                self._rejected.add(extra)
                self._suspect = None
                return True
        return False

    def drop_suspect(self, error: CallError, sent: list[Extra]) -> bool:
        """Give up, for this call, an extra that may be behind an error that names none. Returns whether it did."""
        if error.status == 500:
            self._server_errors += 1
        is_rejection = error.status in _REJECTIONS
        keeps_crashing = error.status == 500 and self._server_errors >= _SERVER_ERRORS_BEFORE_DOUBT
        may_be_odd_logprobs = error.unusable and LOGPROBS in sent
        if not sent or not (is_rejection or keeps_crashing or may_be_odd_logprobs):
            return False
        self.dropped.append(sent[0])
        self._suspect = None if keeps_crashing else sent[0]  # A crash may have passed by itself.
        return True

    def confirm(self) -> None:
        """The call came through, so the last extra that was given up was to blame."""
        if self._suspect:
            self._rejected.add(self._suspect)
