"""What workers do. A job takes a body as it came and returns what is sent or stored, so the server parses neither."""

import uuid
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from moot.profile.masking import outcome_of
from moot.server import computing, receipts
from moot.server.bodies import MAX_INLINE_BYTES, decode, encode
from moot.server.learning import fit_stored
from moot.server.refusals import RefusedError
from moot.server.requests import ConsensusRequest, FitRequest, OutcomeRequest
from moot.server.shared_model import use_shared_model
from moot.server.worker import ask_server
from moot.types.masked_panel import MaskedPanel, ReportedOutcome

RETENTION = timedelta(hours=24)
PANELS_A_READ = 100
"""A fit reads its history in pieces, between which other keys get the database."""


class Call(NamedTuple):
    name: str
    body: bytes
    max_answers: int
    signing_seeds: tuple[bytes, ...] = ()
    """Without any, the response is the bare result."""
    with_quoted: bool = False
    use_models: bool = False


class Answer(NamedTuple):
    response: bytes
    quoted: bytes
    """The response as a JSON string, if the call asked for it. MCP sends both."""
    request_id: str
    seating: tuple[str, str] | None
    """The panel's name, and who stood where."""
    retained: tuple[float, str] | None
    """When it expires, and the request with its response."""


def answer(call: Call) -> Answer | None:
    """None if it takes a model, and the call may use none."""
    body = decode(call.body)
    request = computing.parse(call.name, body, call.max_answers)
    panel = request.panel if isinstance(request, ConsensusRequest) else None
    profile = ask_server("profile", panel) if panel else None
    if call.use_models:
        use_shared_model()
    try:
        response, masked = computing.compute(request, profile, use_models=call.use_models)
    except computing.NeedsModel:
        return None

    request_id, expires = str(uuid.uuid4()), datetime.now(UTC) + RETENTION
    if call.signing_seeds:
        expiry = {"expires_at": receipts.timestamp(expires)} if request.retain else {}
        response |= {"request_id": request_id, "retention": {"retained": request.retain, **expiry}}
        response["receipt"] = receipts.signer_of(call.signing_seeds).receipt(call.name, body, response)
    encoded = encode(response)
    seating = (panel, masked.model_dump_json(exclude_defaults=True)) if panel and masked else None
    retained = None
    if request.retain:
        retained = expires.timestamp(), encode({"request": body, "response": response}).decode()
    return Answer(encoded, encode(encoded.decode()) if call.with_quoted else b"", request_id, seating, retained)


def outcome(body: bytes) -> tuple[str, str]:
    """The id of the request that it is for, and the outcome to store."""
    request = OutcomeRequest.parse(decode(body))
    if (seating := ask_server("seating", request.request_id)) is None:
        raise RefusedError(404, "request_id: is not that of a request with a `panel`, under this key")
    reported = outcome_of(MaskedPanel.model_validate_json(seating), request.cluster, request.fields)
    return request.request_id, reported.model_dump_json()


def fit(panel: str, body: bytes) -> tuple[str, bytes]:
    """The profile to store, and the response."""
    request = FitRequest.parse(decode(body, if_empty={}))
    if not (ids := ask_server("history", panel)):
        raise RefusedError(404, "no request under this key has named that panel")
    history = [
        (MaskedPanel.model_validate_json(seating), ReportedOutcome.model_validate_json(right) if right else None)
        for start in range(0, len(ids), PANELS_A_READ)
        for seating, right in ask_server("with_outcomes", ids[start : start + PANELS_A_READ])
    ]
    profile, left_out = fit_stored(history, request.max_error)
    return profile.to_json(), encode(profile.model_dump(mode="json") | {"left_out": left_out})


def verify(body: bytes, jwks: dict[str, Any]) -> bool:
    return receipts.is_valid(decode(body), jwks)


def split_arguments(body: bytes) -> tuple[bytes, bytes | None]:
    """An MCP message with a tool call's arguments emptied, and those arguments."""
    message, arguments = decode(body), None
    match message:
        case {"method": "tools/call", "params": {"arguments": dict(given)}}:
            arguments, message["params"]["arguments"] = encode(given), {}
    if len(rest := encode(message)) > MAX_INLINE_BYTES:
        raise RefusedError(413, f"apart from a tool's arguments, a message may take {MAX_INLINE_BYTES:,} bytes")
    return rest, arguments
