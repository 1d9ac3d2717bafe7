"""What callers may send. No field names a model, a file or a key, and an unknown field is refused."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from moot.server.screwtape import NOT_OFFERED
from moot.store.panel_states import CHECK_SHARE
from moot.types.base import Frozen
from moot.types.discussion import Thresholds
from moot.types.fields import Name, Names, Text
from moot.types.panel import RecordedPanel
from moot.types.verdict import Submission
from moot.types.vocabulary import Match

PANEL_NAME = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$"
REQUEST_ID = r"^[0-9a-f-]{36}$"


def _not_a_name(data: object) -> object:
    if not (isinstance(data, dict) or (isinstance(data, list) and all(isinstance(row, dict) for row in data))):
        raise ValueError("should be an object, or a list of objects")
    return data


Rows = Annotated[list[dict[str, Any]] | dict[str, Any], BeforeValidator(_not_a_name)]
"""Never text, which the library would take for a file's name."""


class _Strict(Frozen):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _refuse_by_name(cls, data: Any) -> Any:
        for name in ("mode", "duplicate") if isinstance(data, dict) else ():
            if name in data:
                raise ValueError(f"{name}: {NOT_OFFERED[name]} is not offered by moot")
        return data


class Request(_Strict):
    retain: bool = Field(default=False, description="Keep this request and its result for 24 hours.")


class ConsensusRequest(Request, RecordedPanel):
    strategy: Literal["independent_vote", "majority_vote", "weighted_vote", "llm_judge"] = "independent_vote"
    match: Match = "meaning"
    answer_path: Name | None = None
    panel: Annotated[str, Field(pattern=PANEL_NAME)] | None = Field(
        default=None, description="A name under which to learn which agents count."
    )


class SettleRequest(ConsensusRequest):
    trust_low_risk: bool = False


class JudgeRequest(Request, Submission):
    agent_id: Name | None = None


class AuditRequest(Request):
    data: Rows = Field(
        description="Past panels, each with `answers` and optionally `task` and `expected`; or rows of choices."
    )
    concepts: dict[str, Any] | None = None
    options: Names = ()
    match: Match = "meaning"


class ConvergeRequest(Request, Thresholds):
    question: Text
    posts: Rows
    since: str | None = None
    relays: Names | None = None


class VoteRequest(_Strict):
    panel: str = Field(description="The name of the panel to ask.")
    task: Text = Field(description="The question. The panel sees only this and `context`.")
    context: Any = Field(default=None, description="What it needs to know, such as the code or the diff.")
    options: Names = Field(default=(), description="The allowed answers, if they are fixed.")

    @property
    def task_fields(self) -> dict[str, Any]:
        return {"context": self.context} | ({"options": self.options} if self.options else {})


class OutcomeRequest(_Strict):
    request_id: str = Field(pattern=REQUEST_ID, description="That of an earlier response to a request with a `panel`.")
    cluster: int | None = Field(default=None, strict=True, description="Its index in `clusters`; null for none.")
    fields: dict[str, Annotated[int, Field(strict=True)] | None] | None = Field(
        default=None, description="For records, by path: 0 for its `value`, 1 on for its `alternatives`, null for none."
    )

    @model_validator(mode="after")
    def _says_one_thing(self) -> "OutcomeRequest":
        if ("cluster" in self.model_fields_set) == bool(self.fields):
            raise ValueError("cluster: give it (null if none was right), or for records give `fields`")
        return self


class ReviewSettings(_Strict):
    keep_days: int | None = Field(
        ge=1, le=365, description="For how long the text of escalations and checks is kept. Null deletes what is kept."
    )
    check_share: float = Field(default=CHECK_SHARE, ge=0, le=1, description="The share of requests drawn for a check.")


class FitRequest(_Strict):
    max_error: float | None = None


REQUESTS: dict[str, type[Request]] = {
    "consensus": ConsensusRequest,
    "judge": JudgeRequest,
    "settle": SettleRequest,
    "audit": AuditRequest,
    "converge": ConvergeRequest,
}
