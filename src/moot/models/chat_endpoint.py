"""One call to one chat model: a conversation in, text or tool calls out. Retries and fallbacks are the caller's."""

import asyncio
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, cast
from urllib.parse import urlsplit

from moot.errors import ModelUnavailableError, UsageError
from moot.extras import how_to_install
from moot.models import chat_relay
from moot.models.chat_faults import CallError, Faults
from moot.models.chat_keys import ProviderKey, keep_out_of_logs, read_key
from moot.models.chat_response import Token, final_message, tokens_in
from moot.models.chat_size import text_surely_read
from moot.types.conversation import Conversation
from moot.types.envelope import Ending, open_envelope
from moot.types.envelope.content import get
from moot.types.envelope.message import Message
from moot.types.envelope.usage import counts_in, cut_in

if TYPE_CHECKING:
    from httpx2 import AsyncClient
    from pydantic_ai.messages import ModelResponse
    from pydantic_ai.settings import ModelSettings

DEFAULT_TIMEOUT = 60.0
_SHORTEST_REAL_KEY = 8


@dataclass(frozen=True)
class Completion:
    text: str
    model: str
    """The model that the server says answered."""
    ending: Ending
    input_tokens: int | None
    output_tokens: int | None
    tokens: tuple[Token, ...] = field(default=(), repr=False)
    """The reply's tokens with their log-probabilities, where the server gave those."""
    cut: str | None = None
    """The sign that the server read only part of the prompt. The reply has then `failed`."""
    tool_calls: tuple[Any, ...] = ()
    """As the provider wrote them."""
    lead_in: str = ""
    """The words before its tool calls."""


class Abilities(NamedTuple):
    """What a model may be asked for, as far as is known without asking."""

    structured_output: bool
    logprobs: bool


class Endpoint:
    """`provider:model`, or a model on the OpenAI-compatible server at `base_url`.

    `settings` are pydantic-ai's model settings, such as `temperature`. Making an endpoint checks it and reads its key,
    and sends nothing. It holds no connection, so threads and event loops may share it and it needs no closing.
    """

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        api_key_env: str | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        if not model.strip():
            raise UsageError("The chat model's name is empty.")
        if base_url is not None:
            _check_url(base_url)
        try:
            from moot.models import chat_providers
        except ImportError as error:
            raise ModelUnavailableError(how_to_install("chat")) from error
        self.model = model
        self.base_url = base_url
        self.api_key_env = api_key_env
        self.settings = _known_settings(settings or {})
        self.uses_newer_cap = False
        """Whether the server at `base_url` is sent `max_tokens` as `max_completion_tokens`."""
        self._key: ProviderKey | None = None
        if api_key_env:
            self._key = read_key([api_key_env], model)
        elif not base_url:
            self._key = chat_providers.usual_key(model)
        chat_providers.build_model(model, base_url, self._key, chat_providers.open_http())
        if self._key:
            keep_out_of_logs(self._key)

    def __repr__(self) -> str:
        return f"Endpoint({self.model!r}, base_url={self.base_url!r}, api_key_env={self.api_key_env!r})"

    @cached_property
    def takes_any_json(self) -> bool:
        """Whether the model can be asked for a JSON object with no schema."""
        from pydantic_ai.models.openai import OpenAIChatModel

        from moot.models import chat_providers

        model = chat_providers.build_model(self.model, self.base_url, self._key, chat_providers.open_http())
        return isinstance(model, OpenAIChatModel)

    def abilities(self, schema: dict[str, Any] | None) -> Abilities:
        """What the model can do for a reply that is to fit `schema`. Nothing is sent."""
        from moot.models import chat_providers

        model = chat_providers.build_model(self.model, self.base_url, self._key, chat_providers.open_http())
        is_structured = schema is not None and chat_providers.can_enforce(model, schema)
        return Abilities(is_structured, bool(chat_providers.logprob_settings(model).keys() - self.settings.keys()))

    async def complete(
        self,
        system: str,
        asked: str | Conversation,
        *,
        timeout: float = DEFAULT_TIMEOUT,
        schema: dict[str, Any] | None = None,
        logprobs: bool = False,
    ) -> Completion:
        """Send one request and wait at most `timeout` seconds for all of the reply. A failure is a CallError.

        `schema` asks for the provider's structured output. See `abilities` before asking for that, or for `logprobs`.
        A conversation that offers tools is sent no schema.
        """
        from moot.models.chat_providers import LastResponse, open_http

        check_timeout(timeout)
        conversation = Conversation.of_text(asked) if isinstance(asked, str) else asked
        faults, http = Faults(self.model, self.base_url, self._key), open_http()
        last = LastResponse(http)
        try:
            async with http, asyncio.timeout(timeout):
                response = await self._request(http, system, conversation, timeout, schema, logprobs)
        except Exception as error:  # The SDKs raise all sorts on a malformed response.
            failure = faults.in_body(last.body()) or faults.describe(error, timeout)
        else:
            body = last.body()
            if (in_body := faults.in_body(body)) is None:
                return self._read(response, body, text_surely_read(system, conversation))
            failure = in_body
        # Raised out here so that it carries no link to the SDK's error, which may hold the key.
        raise failure

    async def _request(
        self,
        http: "AsyncClient",
        system: str,
        conversation: Conversation,
        timeout: float,
        schema: dict[str, Any] | None,
        logprobs: bool,
    ) -> "ModelResponse | None":
        """None where the request went as it is, with no SDK between: that is exact, and many times quicker."""
        if self.base_url and conversation.parameters is not None and chat_relay.are_plain(self.settings):
            body = chat_relay.wire_body(
                self.model, system, conversation, self.settings, uses_newer_cap=self.uses_newer_cap
            )
            bearer = {"Authorization": f"Bearer {self._key.value}"} if self._key else {}
            await chat_relay.post(http, self.base_url, body, self.settings.get("extra_headers", {}) | bearer)
            return None

        from pydantic_ai.direct import model_request

        from moot.models.chat_messages import model_messages, tool_parameters
        from moot.models.chat_providers import build_model, logprob_settings, native_output

        model = build_model(self.model, self.base_url, self._key, http, uses_newer_cap=self.uses_newer_cap)
        settings = {**self.settings, "timeout": timeout, "max_retries": 0}
        if logprobs:
            settings = logprob_settings(model) | settings
        parameters = tool_parameters(conversation) if conversation.tools or schema is None else native_output(schema)
        if conversation.parameters is not None:
            passed, parameters = chat_relay.translated(model, conversation)
            extra_body = settings.get("extra_body", {}) | passed.get("extra_body", {})
            settings |= passed | ({"extra_body": extra_body} if extra_body else {})
        return await model_request(
            model,
            model_messages(conversation, system, model.system),
            model_settings=cast("ModelSettings", settings),
            model_request_parameters=parameters,
            instrument=False,
        )

    def _read(self, response: "ModelResponse | None", body: object, prompt: str) -> Completion:
        message: Message | None = final_message(response, body) if response else open_envelope(body)
        if message is None:
            raise CallError(f"{self.model} sent an unusable response (no chat completion)", unusable=True)
        lead_in = _lead_in(response, body) if message.tool_calls else ""
        text, model, calls = message.text, message.model or self.model, message.tool_calls
        # A placeholder key such as "none" is also an ordinary word, and must stay in a reply.
        if self._key and len(self._key.value) >= _SHORTEST_REAL_KEY:
            text, model, lead_in = map(self._key.hide_in, (text, model, lead_in))
            calls = tuple(json.loads(self._key.hide_in(json.dumps(calls))))
        # pydantic-ai gives 0 for a count that the server left out, and misses tokens that some count apart.
        counts = counts_in(body)
        read = max(response.usage.input_tokens if response else 0, counts.read or 0) or None
        written = max(response.usage.output_tokens if response else 0, counts.written or 0) or None
        cut = cut_in(prompt, read)
        ending = "failed" if cut else message.ending
        return Completion(
            text, model, ending, read, written, tokens_in(response) if response else (), cut, calls, lead_in
        )


def _lead_in(response: "ModelResponse | None", body: object) -> str:
    if response:
        return response.text or ""
    content = get(get(next(iter(get(body, "choices") or [None])), "message"), "content")
    return content if isinstance(content, str) else ""


def check_timeout(seconds: float) -> None:
    if not 0 < seconds < math.inf:
        raise UsageError(f"A chat model's timeout must be a positive number of seconds, not {seconds}.")


def _check_url(base_url: str) -> None:
    try:
        url = urlsplit(base_url)
        is_address = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        is_address = False
    if not is_address or not base_url.isprintable():
        raise UsageError("base_url must be an http or https address, such as http://127.0.0.1:11434/v1.")
    if "@" in url.netloc or url.query or url.fragment:
        raise UsageError("base_url may hold no password, query or fragment. Name a key's variable with api_key_env.")


def _known_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """pydantic-ai drops a setting that it does not know, without a word."""
    from pydantic_ai.settings import ModelSettings

    known = ModelSettings.__annotations__
    for name in settings:
        if name not in known and not name.startswith(("openai_", "anthropic_", "google_")):
            raise UsageError(f"{name[:30]!r} is not one of {', '.join(known)}", field="settings")
    return dict(settings)
