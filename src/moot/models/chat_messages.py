"""A conversation in pydantic-ai's terms. Importing this module imports pydantic-ai."""

import mimetypes
from copy import deepcopy
from typing import Any
from urllib.parse import urlsplit

from pydantic_ai import messages as ai
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from moot.types.conversation import ChatMessage, Conversation, text_in


def model_messages(conversation: Conversation, charter: str, provider: str) -> list[ai.ModelMessage]:
    messages: list[ai.ModelMessage] = []
    tool_names: dict[str, str] = {}
    for message in conversation.messages:
        if message["role"] == "assistant":
            calls = list(map(_call, message.get("tool_calls", ())))
            tool_names |= {call.tool_call_id: call.tool_name for call in calls}
            texts = [ai.TextPart(message["content"])] if message["content"] else []
            if texts or calls:
                messages.append(ai.ModelResponse([*texts, *calls]))
            continue
        # The results of parallel calls must come in one turn.
        earlier = messages.pop() if messages and isinstance(messages[-1], ai.ModelRequest) else None
        parts: list[Any] = [*(earlier.parts if earlier else ()), _request_part(message, tool_names, provider)]
        messages.append(ai.ModelRequest(parts, instructions=charter or None))
    return messages


def tool_parameters(conversation: Conversation) -> ModelRequestParameters:
    functions = [tool["function"] for tool in conversation.tools]
    return ModelRequestParameters(
        function_tools=[
            # A strict mode would rewrite the schema, and could make optional arguments required.
            ToolDefinition(
                name=each["name"],
                description=each.get("description"),
                parameters_json_schema=deepcopy(each["parameters"]),
                strict=False,
            )
            for each in functions
        ]
    )


def _call(call: dict[str, Any]) -> ai.ToolCallPart:
    if custom := call.get("custom"):
        return ai.ToolCallPart(custom["name"], {"input": custom["input"]}, call["id"])
    return ai.ToolCallPart(call["function"]["name"], call["function"]["arguments"], call["id"])


def _request_part(message: ChatMessage, tool_names: dict[str, str], provider: str) -> ai.ModelRequestPart:
    if message["role"] in ("system", "developer"):
        return ai.SystemPromptPart(text_in(message))
    content = message["content"]
    if not isinstance(content, str):
        content = [part["text"] if "text" in part else _image(part["image_url"], provider) for part in content]
    if message["role"] == "user":
        return ai.UserPromptPart(content)
    if all(isinstance(part, str) for part in content):  # A list of texts would be sent as JSON.
        content = text_in(message)
    return ai.ToolReturnPart(tool_names[message["tool_call_id"]], content, message["tool_call_id"])


def _image(image: dict[str, Any], provider: Any) -> ai.UserContent:
    url = image["url"]
    detail = {"detail": image["detail"]} if "detail" in image else None
    is_google = provider.startswith("google")
    if url.startswith("data:"):
        read = ai.BinaryContent.from_data_uri(url)
        return ai.BinaryContent(read.data, media_type=read.media_type, vendor_metadata=None if is_google else detail)
    media_type = mimetypes.guess_type(urlsplit(url).path)[0] or "image/jpeg"
    if is_google:  # Given an ImageUrl, pydantic-ai would fetch it from this machine.
        return ai.UploadedFile(url, provider_name=provider, media_type=media_type)
    return ai.ImageUrl(url, media_type=media_type, vendor_metadata=detail)
