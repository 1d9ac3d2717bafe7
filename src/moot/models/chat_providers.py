"""Set pydantic-ai up for one server and one key. Importing this module imports pydantic-ai."""

import inspect
import os
import ssl
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import cache
from typing import Any

import httpx2
from openai import AsyncOpenAI
from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import Provider, infer_provider_class
from pydantic_ai.providers.azure import AzureProvider
from pydantic_ai.providers.openai import OpenAIProvider

from moot.errors import ModelUnavailableError, UsageError
from moot.models.chat_keys import ProviderKey, read_key

_USE_A_SERVER = "give the base_url of an OpenAI-compatible server"
_OPENAI_ITSELF = ("openai", "openai-chat", "openai-responses")
_OPTIONAL_KEYS = {"ollama": "OLLAMA_API_KEY", "vllm": "VLLM_API_KEY"}
"""Servers that people run themselves, mostly with no key."""


def is_provider(name: str) -> bool:
    try:
        infer_provider_class(name)
    except ValueError:
        return False
    except ImportError:
        pass
    return True


def usual_key(model: str) -> ProviderKey | None:
    """The key from where the provider of `provider:model` usually keeps it. None where it needs none."""
    provider = _provider_class(model)
    if variable := _OPTIONAL_KEYS.get(model.partition(":")[0]):
        return read_key([variable], model) if os.environ.get(variable, "").strip() else None
    if variables := ("AZURE_OPENAI_API_KEY",) if provider is AzureProvider else provider.credential_env_vars:
        return read_key(variables, model)
    raise UsageError(f"The provider of {model} has no usual key variable: give api_key_env, or {_USE_A_SERVER}.")


def open_http() -> httpx2.AsyncClient:
    """A client that follows no redirect. The caller sets the deadline."""
    return httpx2.AsyncClient(verify=_certificates(), timeout=None)


class LastResponse:
    """Keeps what a client last received, since pydantic-ai passes on only part of it."""

    def __init__(self, http: httpx2.AsyncClient) -> None:
        self._response: httpx2.Response | None = None
        http.event_hooks["response"].append(self._keep)

    async def _keep(self, response: httpx2.Response) -> None:
        self._response = response

    def body(self) -> object:
        """The response's JSON. None for an HTTP error, a stream, or anything else."""
        try:
            return self._response.json() if self._response is not None and self._response.is_success else None
        except (httpx2.ResponseNotRead, ValueError, RecursionError):
            return None


def build_model(
    model: str, base_url: str | None, key: ProviderKey | None, http: httpx2.AsyncClient, *, uses_newer_cap: bool = False
) -> Model:
    """pydantic-ai's model, sending through `http`, with no retries of its own."""
    # Given no key at all, the SDK would take OPENAI_API_KEY.
    secret = key.value if key else "unused"
    provider: Provider[Any]
    built: Model
    if base_url:
        provider = OpenAIProvider(base_url=base_url, api_key=secret, http_client=http)
        profile = OpenAIModelProfile(
            # Some compatible servers ignore the newer name of max_tokens.
            openai_chat_supports_max_completion_tokens=uses_newer_cap,
            # Keep the text whole: pydantic-ai would cut <think> tags even out of a quotation.
            thinking_tags=("<moot-unused>", "</moot-unused>"),
            # Only asking shows whether a server has it.
            supports_json_schema_output=True,
        )
        built = OpenAIChatModel(model, provider=provider, profile=profile)
    else:
        make: Callable[..., Provider[Any]] = _provider_class(model)
        try:
            provider = make(api_key=secret, http_client=http)
            built = infer_model(model, lambda _: provider)
        except UserError as error:
            raise UsageError(f"{model} cannot be used: {error}") from None
    if hasattr(provider.client, "max_retries"):
        provider.client.max_retries = 0
    if isinstance(provider.client, AsyncOpenAI) and (base_url or model.partition(":")[0] not in _OPENAI_ITSELF):
        _withhold_openai_account(http, key)
    return built


def native_output(schema: dict[str, Any]) -> ModelRequestParameters:
    output = OutputObjectDefinition(json_schema=deepcopy(schema), name="reply")
    return ModelRequestParameters(output_mode="native", output_object=output)


def can_enforce(model: Model, schema: dict[str, Any]) -> bool:
    """Whether the model has structured output that keeps the meaning of this schema."""
    if not model.profile.get("supports_json_schema_output"):
        return False
    # Strict modes close an object with free keys. Every seat would then answer {}, and all would agree.
    free_objects = _count_free_objects(schema)
    if free_objects and model.system == "anthropic":
        return False
    try:
        sent = model.customize_request_parameters(native_output(schema)).output_object
    except Exception:  # The translators raise all sorts on a schema that they did not foresee.
        return False
    return sent is not None and _count_free_objects(sent.json_schema) >= free_objects


def _count_free_objects(schema: object) -> int:
    if isinstance(schema, list):
        return sum(map(_count_free_objects, schema))
    if not isinstance(schema, Mapping):
        return 0
    types = schema.get("type")
    is_object = "object" in types if isinstance(types, list) else types == "object"
    allows_more = schema.get("additionalProperties", not schema.get("properties")) is not False
    return (is_object and allows_more) + _count_free_objects(list(schema.values()))


def logprob_settings(model: Model) -> dict[str, Any]:
    """What asks the model for log-probabilities. Empty where it is known to have none."""
    if isinstance(model, OpenAIChatModel | OpenAIResponsesModel):
        profile: Mapping[str, Any] = model.profile
        is_unsupported = "openai_logprobs" in profile.get("openai_unsupported_model_settings", ())
        return {} if is_unsupported or profile.get("openai_supports_reasoning") else {"openai_logprobs": True}
    return {"google_logprobs": True} if model.system.startswith("google") else {}


def _provider_class(model: str) -> type[Provider[Any]]:
    name, _, rest = model.partition(":")
    if not rest:
        raise UsageError(f"{model!r} names no provider and model: write provider:model, or {_USE_A_SERVER}.")
    try:
        provider = infer_provider_class(name)
    except ValueError:
        raise UsageError(
            f"Unknown provider {name!r} in {model!r}: use one such as openai, anthropic or google, or {_USE_A_SERVER}."
        ) from None
    except ImportError:
        raise ModelUnavailableError(
            f"{model} needs its provider's package: pip install 'pydantic-ai-slim[{name}]', or {_USE_A_SERVER}."
        ) from None
    if name.startswith("gateway/") or not {"api_key", "http_client"} <= inspect.signature(provider).parameters.keys():
        raise UsageError(f"moot cannot call the provider {name!r} directly: {_USE_A_SERVER}.")
    return provider


def _withhold_openai_account(http: httpx2.AsyncClient, key: ProviderKey | None) -> None:
    """OpenAI's SDK adds the user's OpenAI headers from the environment, whichever server it talks to."""
    custom = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]

    async def withhold(request: httpx2.Request) -> None:
        takes_bearer = "Authorization" in request.headers
        for name in ("Authorization", "OpenAI-Organization", "OpenAI-Project", *custom):
            request.headers.pop(name, None)
        if key and takes_bearer:
            request.headers["Authorization"] = f"Bearer {key.value}"

    http.event_hooks["request"].append(withhold)


@cache
def _certificates() -> ssl.SSLContext:
    """Loading these is most of what a new client costs."""
    return httpx2.create_ssl_context()
