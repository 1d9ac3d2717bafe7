"""The library's functions, run so that none holds up the event loop or starves another."""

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
from moot.profile.masking import mask_panel
from moot.server import requests, screwtape
from moot.server.lanes import Lane
from moot.server.learning import StoredPanels, fit_stored
from moot.types.base import Frozen
from moot.types.discussion import Thresholds
from moot.types.masked_panel import MaskedPanel
from moot.types.profile import Profile
from moot.types.vocabulary import Match, Strategy

MAX_ANSWERS = 64
MODEL_QUEUE = 16
INLINE_BYTES = 4_096
"""A panel this small takes rules less time than handing it to a thread would."""
REQUESTS: dict[str, type[requests.Request]] = {
    "consensus": requests.ConsensusRequest,
    "judge": requests.JudgeRequest,
    "settle": requests.SettleRequest,
    "audit": requests.AuditRequest,
    "converge": requests.ConvergeRequest,
}


class Computed(NamedTuple):
    result: dict[str, Any]
    seating: MaskedPanel | None = None


class _NeedsModel(BaseException):
    """Not an Exception, so that no fallback on the way up takes it for a failed model."""


class _NoModel:
    def entail(self, *_: object, **__: object) -> NoReturn:
        raise _NeedsModel

    ask = entail
    takes_adapter = True


class Operations:
    def __init__(self, max_answers: int = MAX_ANSWERS, queue: int = MODEL_QUEUE) -> None:
        self.max_answers = max_answers
        self.rules, self.models = Lane("rules", 2, 64), Lane("model", 2, queue)
        self.llm_configured = _scorers("independent_vote", "meaning", None, None)[1].chat is not None

    async def parse(self, name: str, body: object, size: int) -> requests.Request:
        model = REQUESTS[name]
        request = model.parse(body) if size <= INLINE_BYTES else await self.rules.run(model.parse, body)
        if isinstance(request, requests.ConsensusRequest):
            if not 2 <= len(request.answers) <= self.max_answers:
                raise InputError(
                    f"should hold from 2 to {self.max_answers}, not {len(request.answers)}", field="answers"
                )
            if request.strategy == "llm_judge" and not self.llm_configured:
                raise InputError("llm_judge takes a chat model, and this server has none", field="strategy")
            unused = [field for field in ("evidence", "criteria", "checks") if getattr(request, field)]
            if name == "consensus" and unused:
                raise InputError("consensus checks nothing; use settle", field=unused[0])
        return request

    async def run(self, request: requests.Request, size: int, profile: str | None = None) -> Computed:
        if not isinstance(request, requests.ConsensusRequest):
            return Computed(await self.models.run(_examine, request))
        by_rules, with_models = _scorers(request.strategy, request.match, request.answer_path, profile)
        try:
            if isinstance(request, requests.SettleRequest) and (request.evidence or request.checks):
                raise _NeedsModel
            return (
                _score(request, by_rules) if size <= INLINE_BYTES else await self.rules.run(_score, request, by_rules)
            )
        except _NeedsModel:
            return await self.models.run(_score, request, with_models)

    async def fit(self, history: StoredPanels, max_error: float | None) -> tuple[Profile, int]:
        """Also how many panels were left out."""
        return await self.models.run(fit_stored, history, max_error)


@lru_cache(maxsize=256)
def _scorers(strategy: Strategy, match: Match, answer_path: str | None, profile: str | None) -> tuple[Scorer, Scorer]:
    """Two scorers: one that gives up where a model is needed, and one that uses the model."""
    learned = Profile.from_json(profile) if profile else None
    full = Scorer(strategy=strategy, match=match, answer_path=answer_path, profile=learned)
    quick, none = copy(full), _NoModel()
    quick.entailer, quick.chat = none, none if full.chat else None
    matching = replace(full.engine.matching, models=Models(none, chat=quick.chat))
    quick.engine = replace(full.engine, matching=matching, judge=none if full.engine.judge else None)
    return quick, full


def _score(request: requests.ConsensusRequest, scorer: Scorer) -> Computed:
    result: Frozen
    if isinstance(request, requests.SettleRequest):
        result = settlement = settle_panel(request, scorer, trust_low_risk=request.trust_low_risk)
        consensus = settlement.consensus
    else:
        result = consensus = scorer.score(request)
    fields = result.model_dump(mode="json")
    seating = mask_panel(request, consensus, scorer.engine.describe(request)) if request.panel else None
    return Computed(screwtape.with_consensus_fields(fields) if result is consensus else fields, seating)


def _examine(request: requests.Request) -> dict[str, Any]:
    if isinstance(request, requests.JudgeRequest):
        return screwtape.with_judge_fields(examiner().judge(request).model_dump(mode="json"))
    if isinstance(request, requests.AuditRequest):
        found = audit(request.data, concepts=request.concepts, options=request.options, match=request.match, llm="")
        return found.model_dump(mode="json")
    assert isinstance(request, requests.ConvergeRequest)
    settings = request.model_dump(include={"since", "relays", *Thresholds.model_fields})
    return converge(request.posts, request.question, **settings).model_dump(mode="json")
