"""A panel as it comes in: one task and what each seat replied."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self, get_args

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from moot.errors import InputError
from moot.types.base import MAX_ANSWERS, Frozen, clean_json, respell_keys
from moot.types.checks import Checks
from moot.types.envelope import CAUSES, open_envelope, prompt_cut
from moot.types.fields import EvidenceTexts, Json, Name, Names, Output, TaskText, Text, as_list, as_name
from moot.types.settings import PanelSettings
from moot.types.tools import listed_tools
from moot.types.vocabulary import SeatFailure

MAX_OPTIONS = 1_000
MAX_SIGNALS = 50
_ANSWER_SYNONYMS = {
    "agent": "agent_id",
    "model_name": "model",
    "model_id": "model",
    "llm": "model",
    "source": "sources",
}
_BESIDE_A_DUMP = ("agent_id", "agent", "sources", "saw", "weight", "signals", "correct", "cost", "concerns")
"""The fields of an answer that may be added to a bare dump. No provider uses these names."""
_COMMONEST_FIELDS = frozenset({"agent_id", "model", "output"})
_PANEL_SYNONYMS = {"question": "task", "choices": "options", "vetoes": "veto", "vetos": "veto"}


def _as_failure(status: object) -> object:
    """Logs have statuses of their own, such as "ok" or 200, which say nothing."""
    word = {"error": "failed", "timeout": "timed_out"}.get(str(status).lower(), str(status).lower())
    return word if word in get_args(SeatFailure) else None


def _is_plain(answer: object) -> bool:
    """Whether it is text with the commonest fields, spelt as moot spells them, so that nothing needs mending."""
    if not (isinstance(answer, dict) and answer.keys() <= _COMMONEST_FIELDS):
        return False
    output = answer.get("output")
    return isinstance(output, str) and answer.get("agent_id", "") is not None and open_envelope(output) is None


def _around_a_dump(data: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """The answer whose output is this dump. A Responses dump has an `output`, `model` and `status` of its own."""
    if isinstance(data.get("output"), str):
        return data
    dump = {key: value for key, value in data.items() if key not in _BESIDE_A_DUMP}
    if open_envelope(dump) is None:
        return data
    return {key: data[key] for key in _BESIDE_A_DUMP if key in data} | {"output": dump}


def _with_what_its_envelope_says(fields: dict[Any, Any]) -> dict[Any, Any]:
    if (message := open_envelope(fields["output"])) is None:
        return fields
    if message.model and not fields.get("model"):
        fields["model"] = message.model
    # As a status, this holds for a user's own reader too, which would find a vote in half a reply.
    if message.ending != "finished" and not _as_failure(fields.get("status")):
        fields |= {"status": message.ending, "error": fields.get("error") or CAUSES[message.ending]}
    return fields


class Answer(Frozen):
    """One seat's reply, with what is known of where it came from.

    >>> answers = [moot.Answer(agent_id=name, output="42", model="alder-1") for name in ("ann", "bo")]
    >>> moot.score("What is 6 * 7?", answers).independent_voices
    1.4142
    """

    agent_id: Name = ""
    """The agent's id, unique in the panel. By default `agent-1`, `agent-2` and so on."""
    output: Output
    """The raw reply: text, any JSON value, or an SDK's reply."""
    model: Name | None = None
    """The model that wrote the reply."""
    sources: Names = ()
    """What this agent retrieved for itself. Input that belongs to the task is no source."""
    saw: Names = ()
    """The agents whose answers this one read first."""
    weight: float = Field(default=1.0, ge=0, le=1e12)
    """What the vote is multiplied by."""
    signals: dict[Name, float | None] = Field(default_factory=dict, max_length=MAX_SIGNALS)
    """Numbers about the answer, such as `confidence` or `logprob`. One that is absent or null is unknown, not 0."""
    correct: bool | None = None
    """A label for `fit` and `audit`: whether this answer was right."""
    cost: float | None = Field(default=None, ge=0, le=1e15)
    """What the call cost, in any one unit."""
    status: Annotated[SeatFailure | None, BeforeValidator(_as_failure)] = None
    """Why the seat cast no vote, where that is known without reading the reply."""
    error: Annotated[Text | None, BeforeValidator(lambda error: str(error) if error else None)] = None
    """What went wrong with the call."""
    note: Annotated[Text | None, BeforeValidator(lambda note: note if isinstance(note, str) else None)] = None
    """Anything else of note about the call."""
    concerns: Names = ()
    """The worries that the agent stated, for `audit`."""

    @property
    def was_asked(self) -> bool:
        """Whether the seat was asked, and its call was not cancelled."""
        return self.status not in ("not_asked", "cancelled")

    @model_validator(mode="before")
    @classmethod
    def _wrap_bare_output(cls, data: object) -> object:
        if _is_plain(data):
            return data
        if not isinstance(data, Mapping):
            return data if isinstance(data, Answer) else _with_what_its_envelope_says({"output": data})
        data = respell_keys(_around_a_dump(data), _ANSWER_FIELDS, _ANSWER_SYNONYMS)
        if "output" not in data:
            raise ValueError('has no "output"; give a record as {"output": {...}}')
        given = {key: value for key, value in data.items() if value is not None or key == "output"}
        return _with_what_its_envelope_says(given)


class RecordedPanel(Frozen, PanelSettings):
    """One task and its answers. Fields that moot does not know are ignored.

    A panel may also hold its own settings, which mean what they do for `Scorer`: `kind`, `options`, `tools`,
    `sql_schema`, `entry_point`, `quorum`, `scale`, `by_field`, `align_by`, `vote_key`, `require`, `veto`,
    `max_risk`, `stop_on` and `stop_voices`.

    >>> panel = moot.RecordedPanel.parse({"task": "What is 6 * 7?", "answers": ["42", "42", "41"], "quorum": 3})
    >>> moot.Scorer().score(panel).value
    '42'
    """

    id: Text | int | None = None
    """A name for the panel, which is copied to its result."""
    task: TaskText = ""
    """What the agents were asked."""
    answers: tuple[Answer, ...]
    """An answer for each seat, from 1 to 1,000."""
    expected: Json = None
    """A label for `fit` and `audit`: the right answer, or a list of the accepted ones."""
    sampled: bool | None = None
    """Whether it was drawn at random for labelling. False, as for an escalation, keeps it out of a certificate."""
    evidence: EvidenceTexts = ()
    """For `settle`, the texts or JSON values to check the answers against."""
    criteria: Names = ()
    """For `settle`, short phrases that an answer must meet."""
    checks: Checks = ()
    """For `settle`, checks on a JSON answer."""

    @model_validator(mode="before")
    @classmethod
    def _respell(cls, data: object) -> object:
        return respell_keys(data, _PANEL_FIELDS, _PANEL_SYNONYMS) if isinstance(data, Mapping) else data

    @field_validator("answers", mode="before")
    @classmethod
    def _count_answers(cls, answers: object) -> object:
        if isinstance(answers, list | tuple) and not 1 <= len(answers) <= MAX_ANSWERS:
            raise ValueError(f"has {len(answers):,} answers; a panel takes from 1 to {MAX_ANSWERS:,}")
        return answers

    @field_validator("answers")
    @classmethod
    def _name_seats(cls, answers: tuple[Answer, ...]) -> tuple[Answer, ...]:
        taken = {answer.agent_id for answer in answers}
        if "" not in taken:
            return answers
        named = []
        for position, answer in enumerate(answers, 1):
            name = f"agent-{position}"
            while name in taken:
                name += "'"
            named.append(answer if answer.agent_id else answer.model_copy(update={"agent_id": name}))
        return tuple(named)

    @field_validator("answers")
    @classmethod
    def _fail_cut_prompts(cls, answers: tuple[Answer, ...], info: ValidationInfo) -> tuple[Answer, ...]:
        task = info.data.get("task", "")
        cuts = [None if answer.status else prompt_cut(task, answer.output) for answer in answers]
        if not any(cuts):
            return answers
        return tuple(
            answer.model_copy(update={"status": "failed", "error": cut}) if cut else answer
            for answer, cut in zip(answers, cuts, strict=True)
        )

    @field_validator("kind", "vote_key", "entry_point", "sql_schema", mode="before")
    @classmethod
    def _take_name(cls, name: object) -> object:
        return as_name(name)

    @field_validator("tools", mode="before")
    @classmethod
    def _take_any_providers_form(cls, tools: object) -> object:
        return listed_tools(tools)

    @field_validator("require")
    @classmethod
    def _take_value(cls, value: object) -> object:
        return clean_json(value)

    @field_validator("veto", mode="before")
    @classmethod
    def _take_one_or_many(cls, values: object) -> object:
        return () if values is None else clean_json(values if isinstance(values, list | tuple) else [values])

    @field_validator("align_by", mode="before")
    @classmethod
    def _take_key_for_every_list(cls, key: object) -> object:
        return {"*": key} if isinstance(key, str) else key

    @field_validator("options", mode="before")
    @classmethod
    def _take_names(cls, options: object) -> object:
        options = as_list(options)
        if isinstance(options, Iterable) and not isinstance(options, bytes):
            return list(map(as_name, options))
        return options

    @field_validator("options")
    @classmethod
    def _check_options(cls, options: tuple[str, ...]) -> tuple[str, ...]:
        if len(options) == 1 or len(options) > MAX_OPTIONS:
            raise ValueError(f"should list from 2 to {MAX_OPTIONS:,} options, not {len(options):,}")
        if "" in options or len(set(options)) < len(options):
            raise ValueError("should be distinct and not empty")
        return options

    @model_validator(mode="after")
    def _check_seats(self) -> Self:
        first_at: dict[str, int] = {}
        for index, answer in enumerate(self.answers):
            if (first := first_at.setdefault(answer.agent_id, index)) != index:
                cause = f"{answer.agent_id!r} is already used by answers[{first}]"
                raise InputError(cause, field=f"answers[{index}].agent_id")
        for index, answer in enumerate(self.answers):
            if unknown := [name for name in answer.saw if name not in first_at]:
                raise InputError(f"{unknown[0]!r} is not an agent on this panel", field=f"answers[{index}].saw")
        if not any(answer.weight for answer in self.answers):
            raise InputError("every weight is 0; at least one must be above it", field="answers[].weight")
        return self

    def with_answers(self, answers: Iterable[Answer]) -> Self:
        """Copy the panel with other answers.

        Args:
            answers: The new answers, which are not validated.

        Returns:
            A panel with the same task and settings.
        """
        return self.model_copy(update={"answers": tuple(answers)})


_ANSWER_FIELDS = tuple(name for name in Answer.model_fields if name not in ("status", "error", "note"))
_PANEL_FIELDS = tuple(RecordedPanel.model_fields)
