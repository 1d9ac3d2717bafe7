"""A panel as a pydantic-ai model."""

import json
import uuid
from typing import Any

import httpx2
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider

from moot.api.completions import error_body, events_of, response_to
from moot.api.panel import Panel
from moot.api.relaying import prepare_relay, relay
from moot.errors import InputError
from moot.panel.meter import Ledger, Meter
from moot.types.chat_request import ChatRequest


class PanelModel(OpenAIChatModel):
    """Each request is put to the panel as the proxy would put it, in this process and with no server.

    Unless it is streamed, a response's `provider_details["moot"]` is the vote. Where nothing may be handed over,
    pydantic-ai raises `ModelHTTPError` with the status 422, on which a `FallbackModel` can act.

    Args:
        panel: The seats to ask.
        name: The model's name in messages and traces.
    """

    def __init__(self, panel: Panel, name: str = "moot") -> None:
        self.panel = panel
        http = httpx2.AsyncClient(transport=httpx2.MockTransport(self._answer))
        provider = OpenAIProvider(base_url="http://panel.invalid/v1", api_key="unused", http_client=http)
        provider.client.max_retries = 0
        profile = OpenAIModelProfile(supports_json_schema_output=True, supports_json_object_output=True)
        super().__init__(name, provider=provider, profile=profile)

    async def _answer(self, sent: httpx2.Request) -> httpx2.Response:
        try:
            request = ChatRequest.read(json.loads(sent.content))
            record, question = prepare_relay(self.panel, request)
        except InputError as error:
            return httpx2.Response(400, json=error_body(400, str(error), "bad_request", error.place.field))
        relayed = await relay(self.panel, record, question, Meter(Ledger(self.panel.budget)))
        status, body = response_to(request, relayed, str(uuid.uuid4()))
        if request.stream and status == 200:
            events = b"".join(events_of(body, request))
            return httpx2.Response(200, content=events, headers={"Content-Type": "text/event-stream"})
        return httpx2.Response(status, json=body)

    def _process_provider_details(self, response: Any) -> dict[str, Any]:
        return (super()._process_provider_details(response) or {}) | {"moot": response.moot}
