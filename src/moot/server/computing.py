"""From a valid request to its result, through the library's functions."""

from copy import copy
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

from moot.api.auditing import audit
from moot.api.converging import converge
from moot.api.judging import examiner, settle_panel
from moot.api.scoring import Scorer
from moot.errors import InputError
from moot.kinds.base import Models
from moot.server import requests, screwtape
from moot.server.profiles import parsed, with_suspension
from moot.server.recording import recording_of
from moot.store.panel_states import PanelState, Suspended
from moot.store.panels import Recording
from moot.types.base import Frozen
from moot.types.discussion import Thresholds
from moot.types.vocabulary import Match, Strategy


class Computed(NamedTuple):
    result: dict[str, Any]
    recording: Recording | None = None


class NeedsModel(BaseException):
    """Not an Exception, so that no fallback on the way up takes it for a failed model."""


class _NoModel:
    def entail(self, *_: object, **__: object) -> NoReturn:
        raise NeedsModel

    ask = entail
    takes_adapter = True


def has_chat_model() -> bool:
    _, with_models = _scorers("independent_vote", "meaning", None, None, ())
    return with_models.chat is not None


def parse(name: str, body: object, max_answers: int) -> requests.Request:
    request = requests.REQUESTS[name].parse(body)
    if isinstance(request, requests.ConsensusRequest):
        if not 2 <= len(request.answers) <= max_answers:
            raise InputError(f"should hold from 2 to {max_answers}, not {len(request.answers)}", field="answers")
        if request.strategy == "llm_judge" and not has_chat_model():
            raise InputError("llm_judge takes a chat model, and this server has none", field="strategy")
        unused = [field for field in ("evidence", "criteria", "checks") if getattr(request, field)]
        if name == "consensus" and unused:
            raise InputError("consensus checks nothing; use settle", field=unused[0])
    return request


def compute(request: requests.Request, state: PanelState, *, use_models: bool = True) -> Computed:
    """Without `use_models`, it raises `NeedsModel` where rules are not enough."""
    is_vote = isinstance(request, requests.ConsensusRequest) and not (request.evidence or request.checks)
    if not (use_models or is_vote):
        raise NeedsModel
    if not isinstance(request, requests.ConsensusRequest):
        return Computed(_examine(request))
    by_rules, with_models = _scorers(
        request.strategy, request.match, request.answer_path, state.profile, state.suspended
    )
    return _score(request, state, with_models if use_models else by_rules)


@lru_cache(maxsize=256)
def _scorers(
    strategy: Strategy, match: Match, answer_path: str | None, profile: str | None, suspended: Suspended
) -> tuple[Scorer, Scorer]:
    """Two scorers: one that gives up where a model is needed, and one that uses the model."""
    learned = with_suspension(parsed(profile) if profile else None, suspended)
    full = Scorer(strategy=strategy, match=match, answer_path=answer_path, profile=learned)
    quick, no_model = copy(full), _NoModel()
    quick.entailer = no_model
    quick.chat = no_model if full.chat else None
    matching = replace(full.engine.matching, models=Models(no_model, chat=quick.chat))
    quick.engine = replace(full.engine, matching=matching, judge=no_model if full.engine.judge else None)
    return quick, full


def _score(request: requests.ConsensusRequest, state: PanelState, scorer: Scorer) -> Computed:
    result: Frozen
    if isinstance(request, requests.SettleRequest):
        result = settlement = settle_panel(request, scorer, trust_low_risk=request.trust_low_risk)
        consensus = settlement.consensus
    else:
        result = consensus = scorer.score(request)
    fields = result.model_dump(mode="json")
    recording = recording_of(request.panel, state, request, consensus, scorer.engine) if request.panel else None
    if recording:
        fields["random_check"] = recording.drawn
    return Computed(screwtape.with_consensus_fields(fields) if result is consensus else fields, recording)


def _examine(request: requests.Request) -> dict[str, Any]:
    if isinstance(request, requests.JudgeRequest):
        return screwtape.with_judge_fields(examiner().judge(request).model_dump(mode="json"))
    if isinstance(request, requests.AuditRequest):
        found = audit(request.data, concepts=request.concepts, options=request.options, match=request.match, llm="")
        return found.model_dump(mode="json")
    assert isinstance(request, requests.ConvergeRequest)
    settings = request.model_dump(include={"since", "relays", *Thresholds.model_fields})
    return converge(request.posts, request.question, llm="", **settings).model_dump(mode="json")
