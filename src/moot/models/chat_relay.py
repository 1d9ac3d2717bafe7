"""Pass an app's own request on to a model: as it is to an OpenAI-compatible server, and translated to any other."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from moot.types.conversation import Conversation

if TYPE_CHECKING:
    from httpx2 import AsyncClient
    from pydantic_ai.models import Model, ModelRequestParameters

_SAME_ON_THE_WIRE = ("temperature", "top_p", "seed", "presence_penalty", "frequency_penalty", "parallel_tool_calls")
_OTHER_PLAIN_SETTINGS = ("max_tokens", "stop_sequences", "extra_body", "extra_headers")


def are_plain(settings: Mapping[str, Any]) -> bool:
    """Whether a seat's own settings need no SDK to put them on the wire."""
    return settings.keys() <= {*_SAME_ON_THE_WIRE, *_OTHER_PLAIN_SETTINGS}


def wire_body(
    model: str, charter: str, conversation: Conversation, settings: Mapping[str, Any], *, uses_newer_cap: bool
) -> dict[str, Any]:
    """The app's parameters win over the seat's. The cap on a reply is among the settings already."""
    renamed = {"stop_sequences": "stop", "max_tokens": "max_completion_tokens" if uses_newer_cap else "max_tokens"}
    own = {renamed.get(name, name): value for name, value in settings.items() if not name.startswith("extra_")}
    passed = {name: value for name, value in (conversation.parameters or {}).items() if name != "max_tokens"}
    messages = [*([{"role": "system", "content": charter}] if charter else []), *conversation.messages]
    return {**own, **settings.get("extra_body", {}), **passed, "model": model, "messages": messages}


async def post(http: "AsyncClient", base_url: str, body: dict[str, Any], headers: Mapping[str, str]) -> None:
    """Faults are raised as pydantic-ai raises them, so that they are worded and retried alike."""
    import httpx2
    from pydantic_ai import exceptions

    try:
        response = await http.post(f"{base_url.rstrip('/')}/chat/completions", json=body, headers=headers)
    except httpx2.TransportError:
        raise exceptions.ModelConnectionError(body["model"], "the connection failed") from None
    if not response.is_success:
        try:
            detail = response.json()
        except ValueError:
            detail = response.text
        raise exceptions.ModelHTTPError(response.status_code, body["model"], detail, headers=dict(response.headers))


def translated(model: "Model", conversation: Conversation) -> tuple[dict[str, Any], "ModelRequestParameters"]:
    """The app's parameters as pydantic-ai's settings, and its tools and format as pydantic-ai's."""
    from pydantic_ai.models.openai import OpenAIChatModel

    from moot.models.chat_messages import tool_parameters
    from moot.models.chat_providers import native_output

    passed = conversation.parameters or {}
    settings = {name: passed[name] for name in _SAME_ON_THE_WIRE if name in passed}
    if stop := passed.get("stop"):
        settings["stop_sequences"] = [stop] if isinstance(stop, str) else stop
    if effort := passed.get("reasoning_effort"):
        settings["thinking"] = False if effort == "none" else effort
    if choice := passed.get("tool_choice"):
        settings["tool_choice"] = choice if isinstance(choice, str) else [choice["function"]["name"]]
    parameters, wanted = tool_parameters(conversation), passed.get("response_format", {"type": "text"})
    if wanted["type"] != "text" and isinstance(model, OpenAIChatModel):
        settings["extra_body"] = {"response_format": wanted}
    elif wanted["type"] == "json_schema":
        parameters = replace(native_output(wanted["json_schema"]["schema"]), function_tools=parameters.function_tools)
    return settings, parameters
