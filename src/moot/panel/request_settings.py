"""A seat's own settings, as far as its server takes them."""

import re
from copy import copy
from dataclasses import dataclass, field

from moot.models.chat_endpoint import Endpoint
from moot.models.chat_faults import CallError
from moot.panel.request_extras import NAMED_BY, STRUCTURE

_CAP, _NEWER_CAP, _FORMAT = "max_tokens", "max_completion_tokens", "response_format"
_WIRE_NAMES = {_CAP: _NEWER_CAP, "stop_sequences": "stop", "thinking": "reasoning_effort"}
_PROMPT_LEAVES_NO_ROOM = re.compile(r"context|prompt|input", re.IGNORECASE)


@dataclass
class Learnt:
    """What a seat's calls have shown of its server."""

    rejected: set[str] = field(default_factory=set)
    wants_newer_cap: bool = False


class Settings:
    """The settings of one call. Under a budget (`needs_cap`), the cap on a reply is never given up."""

    def __init__(self, endpoint: Endpoint, learnt: Learnt, *, needs_cap: bool, asked_cap: int | None = None) -> None:
        self.endpoint = copy(endpoint)
        self.endpoint.uses_newer_cap = learnt.wants_newer_cap
        self._learnt, self._needs_cap = learnt, needs_cap
        self._to_remember: set[str] = set()
        self.dropped: list[str] = []
        for name in sorted(learnt.rejected):
            self._drop(name)
        if asked_cap:  # An app may lower the seat's own cap, and never raise it.
            self.endpoint.settings = self.endpoint.settings | {
                _CAP: min(asked_cap, endpoint.settings.get(_CAP, asked_cap))
            }
            self._needs_cap = True

    def adjust(self, error: CallError) -> bool:
        """Rename or give up the setting that the error names. Returns whether there was one."""
        if error.status not in (400, 422):
            return False
        endpoint = self.endpoint
        sent_older_cap = endpoint.base_url and _CAP in endpoint.settings and not endpoint.uses_newer_cap
        if sent_older_cap and _NEWER_CAP in error.detail:
            endpoint.uses_newer_cap = self._learnt.wants_newer_cap = True
            return True
        if (name := self._named_in(error.detail)) is None:
            return False
        self._drop(name)
        if not (name == _CAP and _PROMPT_LEAVES_NO_ROOM.search(error.detail)):  # The next prompt may be shorter.
            self._to_remember.add(name)
        return True

    def confirm(self) -> None:
        """The call came through, so what was given up was to blame."""
        self._learnt.rejected |= self._to_remember

    def _named_in(self, detail: str) -> str | None:
        for name in self.endpoint.settings:
            if name == "extra_body" or (name == _CAP and self._needs_cap):
                continue
            plain = name.partition("_")[2] if name.startswith(("openai_", "anthropic_")) else name
            if any(re.search(rf"\b{re.escape(each)}\b", detail) for each in (name, plain, _WIRE_NAMES.get(name, name))):
                return name
        # The rest of `extra_body` always stays: it may say which hosts can be sent the prompt.
        extra_body = self.endpoint.settings.get("extra_body")
        has_format = isinstance(extra_body, dict) and _FORMAT in extra_body
        return _FORMAT if has_format and NAMED_BY[STRUCTURE].search(detail) else None

    def _drop(self, name: str) -> None:
        settings = dict(self.endpoint.settings)
        if name == _FORMAT:
            settings["extra_body"] = {key: value for key, value in settings["extra_body"].items() if key != name}
        else:
            del settings[name]
        self.endpoint.settings = settings
        self.dropped.append(name)
