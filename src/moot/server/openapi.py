"""The API's description. Bodies are read by moot's own types, so FastAPI is told of them here."""

from collections.abc import Callable
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel, TypeAdapter

from moot.server import requests
from moot.server.examples import EXAMPLES
from moot.server.guard import OPEN_PATHS, OPENAI_PATHS
from moot.server.oversight import PanelStatus
from moot.server.requests import REQUESTS
from moot.types.audit import HistoryAudit
from moot.types.chat_request import ChatRequest
from moot.types.choice_audit import ChoiceAudit
from moot.types.consensus import Consensus
from moot.types.discussion import Convergence
from moot.types.profile import Profile
from moot.types.verdict import Settlement, Verdict

DESCRIPTION = (
    "Find what several AI agents agree on, and how far to trust it. To try a route, make a key with "
    "`moot keys create` and give it under **Authorize**. The examples are invented."
)


class Error(BaseModel):
    error: str
    message: str


class OpenAiError(BaseModel):
    error: dict[str, Any]


class Envelope(BaseModel):
    """What the service adds to the library's result."""

    request_id: str
    retention: dict[str, Any]
    receipt: dict[str, Any]


_RESULTS = {
    "consensus": Consensus,
    "judge": Verdict,
    "settle": Settlement,
    "audit": HistoryAudit | ChoiceAudit,
    "converge": Convergence,
}
_BODIES: dict[str, tuple[Any, tuple[Any, ...]]] = {
    **{f"/v1/{name}": (REQUESTS[name], (result, Envelope)) for name, result in _RESULTS.items()},
    "/v1/chat/completions": (ChatRequest, (dict,)),
    "/v1/outcomes": (requests.OutcomeRequest, (dict,)),
    "/v1/panels/{name}/fit": (requests.FitRequest, (Profile,)),
    "/v1/panels/{name}/review": (requests.ReviewSettings, (requests.ReviewSettings,)),
    "/v1/receipts/verify": (dict, (dict,)),
}


def describe(app: FastAPI) -> dict[str, Any]:
    document = get_openapi(title=app.title, version=app.version, description=app.description, routes=app.routes)
    schemas: dict[str, Any] = {}

    def schema_of(kind: Any) -> dict[str, Any]:
        schema = TypeAdapter(kind).json_schema(ref_template="#/components/schemas/{model}")
        schemas.update(schema.pop("$defs", {}))
        return schema

    for path, methods in document["paths"].items():
        for operation in methods.values():
            _complete(operation, path, schema_of)
    document["components"] = {"schemas": schemas, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}}
    return document


def _complete(operation: dict[str, Any], path: str, schema_of: Callable[[Any], dict[str, Any]]) -> None:
    responses = operation["responses"]
    responses.pop("422", None)
    error = OpenAiError if path.startswith(OPENAI_PATHS) else Error
    responses["default"] = {"description": "An error", "content": {"application/json": {"schema": schema_of(error)}}}
    operation["security"] = [] if path in OPEN_PATHS else [{"key": []}]
    if path == "/v1/panels/{name}":
        responses["200"]["content"] = {"application/json": {"schema": schema_of(PanelStatus)}}
    if path in _BODIES:
        body, parts = _BODIES[path]
        content = {"schema": schema_of(body)}
        if examples := EXAMPLES.get(path):
            content["examples"] = {summary: {"summary": summary, "value": value} for summary, value in examples.items()}
        operation["requestBody"] = {"required": True, "content": {"application/json": content}}
        responses["200"]["content"] = {"application/json": {"schema": {"allOf": list(map(schema_of, parts))}}}
