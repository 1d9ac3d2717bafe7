"""A chat model that gives validated replies. pydantic-ai is imported only when one is made."""

import os
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel

from moot.errors import UsageError
from moot.models.chat_endpoint import DEFAULT_TIMEOUT, Completion, Endpoint, check_timeout
from moot.models.chat_faults import CallError
from moot.models.chat_json import material_text, read_reply, system_text
from moot.threads import wait_for
from moot.types.protocols import Form

_SAME_SERVER = "server:"
_REJECTIONS = (400, 415, 422, 501)
_VARIABLES = {
    "model": "MOOT_LLM",
    "base_url": "MOOT_LLM_BASE_URL",
    "api_key_env": "MOOT_LLM_API_KEY_ENV",
    "fallback": "MOOT_LLM_FALLBACK",
    "timeout": "MOOT_LLM_TIMEOUT",
}


class ChatModel:
    """A `Chat` on `provider:model`, or on a model of the OpenAI-compatible server at `base_url`. Threads may share it.

    `fallback` is tried once after HTTP 404 or 5xx. `timeout` is in seconds, for each of the two.
    """

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        api_key_env: str | None = None,
        fallback: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        check_timeout(timeout)
        self.timeout = timeout
        self.endpoint = Endpoint(model, base_url=base_url, api_key_env=api_key_env)
        self.fallback = _fallback_endpoint(self.endpoint, fallback) if fallback else None
        self._without_structure: set[str] = set()

    @classmethod
    def from_environment(cls, **overrides: Any) -> Self | None:
        """The model that the MOOT_LLM variables describe, or None where none is named.

        `overrides` have the constructor's names, and win where they are not None.
        """
        if unknown := overrides.keys() - _VARIABLES.keys():
            raise TypeError(f"Unknown chat model option: {', '.join(sorted(unknown))}")
        options: dict[str, Any] = {
            name: value for name, variable in _VARIABLES.items() if (value := os.environ.get(variable, "").strip())
        }
        options |= {name: value for name, value in overrides.items() if value is not None}
        if not options.get("model"):
            return None
        try:
            options["timeout"] = float(options.get("timeout", DEFAULT_TIMEOUT))
        except ValueError:
            raise UsageError(f"MOOT_LLM_TIMEOUT must be a number of seconds, not {options['timeout']!r}.") from None
        return cls(**options)

    def __repr__(self) -> str:
        return f"ChatModel({self.endpoint!r}, fallback={self.fallback!r}, timeout={self.timeout:g})"

    def ask(self, instructions: str, material: Mapping[str, Any], reply: type[Form]) -> Form:
        """The model's validated reply, or a ChatError. `material` reaches the model only as quoted data."""
        asked, completion = wait_for(self._complete(system_text(instructions, reply), material_text(material), reply))
        return read_reply(completion, reply, asked.model)

    async def _complete(self, system: str, user: str, reply: type[BaseModel]) -> tuple[Endpoint, Completion]:
        try:
            return self.endpoint, await self._complete_on(self.endpoint, system, user, reply)
        except CallError as first:
            if not (self.fallback and first.status and (first.status == 404 or first.status >= 500)):
                raise
            try:
                return self.fallback, await self._complete_on(self.fallback, system, user, reply)
            except CallError as second:
                second.cause = f"{first}; then the fallback {second}"
                raise

    async def _complete_on(self, endpoint: Endpoint, system: str, user: str, reply: type[BaseModel]) -> Completion:
        """Ask by the provider's structured output, unless it has none, or turns out to reject it."""
        schema = reply.model_json_schema()
        if endpoint.model in self._without_structure or not endpoint.abilities(schema).structured_output:
            return await endpoint.complete(system, user, timeout=self.timeout)
        try:
            return await endpoint.complete(system, user, timeout=self.timeout, schema=schema)
        except CallError as error:
            if error.status not in _REJECTIONS:
                raise
        completion = await endpoint.complete(system, user, timeout=self.timeout)
        self._without_structure.add(endpoint.model)
        return completion


def _fallback_endpoint(primary: Endpoint, name: str) -> Endpoint:
    from moot.models.chat_providers import is_provider

    provider, colon, _ = name.partition(":")
    own_provider = None if primary.base_url else primary.model.partition(":")[0]
    # A colon alone does not mark a provider: local models have names such as llama3.2:3b.
    if colon and is_provider(provider):
        return Endpoint(name, api_key_env=primary.api_key_env if provider == own_provider else None)
    if own_provider is None:
        return Endpoint(name.removeprefix(_SAME_SERVER), base_url=primary.base_url, api_key_env=primary.api_key_env)
    if colon and not name.startswith(_SAME_SERVER):
        raise UsageError(
            f"Unknown provider {provider!r} in the fallback {name!r}. "
            f"If that is a model of {own_provider}, write {own_provider}:{name}."
        )
    return Endpoint(f"{own_provider}:{name.removeprefix(_SAME_SERVER)}", api_key_env=primary.api_key_env)
