"""What workers do. A job takes a body as it came and returns what is sent or stored, so the server parses neither."""

import uuid
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from moot.engine.grouping import Matching
from moot.engine.watching import observed_in
from moot.profile.habits import conduct_of
from moot.profile.masking import labelled, outcome_of
from moot.profile.sampling import random_sample
from moot.profile.watch import report_on
from moot.server import computing, receipts
from moot.server.bodies import MAX_INLINE_BYTES, decode, encode
from moot.server.learning import StoredPanel, fit_stored
from moot.server.refusals import RefusedError
from moot.server.requests import ConsensusRequest, FitRequest, OutcomeRequest
from moot.server.shared_model import use_shared_model
from moot.server.worker import ask_server
from moot.store.panel_states import PanelState
from moot.store.panels import Outcome, Recording, Reported
from moot.types.masked_panel import MaskedPanel, ReportedOutcome
from moot.types.profile import Profile
from moot.types.watch import Watch

RETENTION = timedelta(hours=24)
PANELS_A_READ = 100
"""A fit reads its history in pieces, between which other keys get the database."""
PANELS_WATCHED = 1_000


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
    recording: Recording | None
    retained: tuple[float, str] | None
    """When it expires, and the request with its response."""


def answer(call: Call) -> Answer | None:
    """None if the request needs a model, and the call may use none."""
    body = decode(call.body)
    request = computing.parse(call.name, body, call.max_answers)
    panel = request.panel if isinstance(request, ConsensusRequest) else None
    state = ask_server("state", panel) if panel else PanelState()
    if call.use_models:
        use_shared_model()
    try:
        response, recording = computing.compute(request, state, use_models=call.use_models)
    except computing.NeedsModel:
        return None

    request_id, expires = str(uuid.uuid4()), datetime.now(UTC) + RETENTION
    if call.signing_seeds:
        expiry = {"expires_at": receipts.timestamp(expires)} if request.retain else {}
        response |= {"request_id": request_id, "retention": {"retained": request.retain, **expiry}}
        response["receipt"] = receipts.signer_of(call.signing_seeds).receipt(call.name, body, response)
    encoded = encode(response)
    retained = None
    if request.retain:
        retained = expires.timestamp(), encode({"request": body, "response": response}).decode()
    return Answer(encoded, encode(encoded.decode()) if call.with_quoted else b"", request_id, recording, retained)


def outcome(body: bytes) -> tuple[str, Outcome]:
    """The id of the earlier request, and its outcome to store."""
    request = OutcomeRequest.parse(decode(body))
    if (seating := ask_server("seating", request.request_id)) is None:
        raise RefusedError(404, "request_id: is not that of a request with a `panel`, under this key")
    reported = outcome_of(MaskedPanel.model_validate_json(seating), request.cluster, request.fields)
    chosen = request.fields.values() if request.fields else [request.cluster]
    return request.request_id, Outcome(reported.model_dump_json(), wrong=any(place != 0 for place in chosen))


def fit(panel: str, body: bytes) -> tuple[str, bytes]:
    """The profile to store, and the response."""
    request = FitRequest.parse(decode(body, if_empty={}))
    if not (history := ask_server("history", panel)):
        raise RefusedError(404, "no request under this key has named that panel")
    latest: list[Reported] = ask_server("latest", panel)
    sample = [latest[at] for at in random_sample([each.report for each in latest])]
    # Those of the sample that lack an outcome are fitted too, since they may not be taken for right.
    history = sorted({*history, *((each.created, each.request_id) for each in sample if each.created > history[0][0])})
    sampled, shifted = {each.request_id for each in sample}, ask_server("shifted", panel)
    is_stale = {id: created < shifted for created, id in history}
    stored = [
        StoredPanel(masked, outcome, id in sampled, is_stale[id]) for id, masked, outcome in _read(list(is_stale))
    ]
    profile, left_out = fit_stored(stored, request.max_error)
    return profile.to_json(), encode(profile.model_dump(mode="json") | {"left_out": left_out})


def watch(panel: str, profile: Profile | None) -> Watch:
    """How the panel and its certificate stand."""
    certificate = profile and profile.certificate_id
    accepts = [each.report for each in ask_server("latest", panel, certificate)] if certificate else []
    ids = [each.request_id for each in ask_server("latest", panel, None, PANELS_WATCHED)]
    panels = (labelled(masked, outcome) for _, masked, outcome in _read(ids))
    return report_on(profile, accepts, [conduct_of(each, observed_in(each, Matching("rules"))) for each in panels])


def _read(ids: Sequence[str]) -> Iterator[tuple[str, MaskedPanel, ReportedOutcome | None]]:
    for start in range(0, len(ids), PANELS_A_READ):
        for id, seating, right in ask_server("with_outcomes", ids[start : start + PANELS_A_READ]):
            yield id, MaskedPanel.model_validate_json(seating), right and ReportedOutcome.model_validate_json(right)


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
