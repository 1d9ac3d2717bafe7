"""A voting node's config, as cycgraph writes it."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from moot.types.base import Frozen, respell_keys
from moot.types.fields import Json, Name, Names
from moot.types.vocabulary import VERBATIM_MATCHES, Match, Risk, Strategy


class VotingNodeConfig(Frozen):
    """The voting fields may be nested in `voting_config`. A node's other fields are the graph's, and are ignored."""

    id: Name = Field(min_length=1)
    type: Literal["voting"] = "voting"
    read_keys: Names = ()
    write_keys: Names = ()
    memory_query: Json = None

    voter_agent_ids: Names = Field(min_length=1)
    strategy: Strategy = "majority_vote"
    vote_key: Name = Field(default="vote", min_length=1)
    quorum: int | None = Field(default=None, ge=1)
    weights: dict[Name, float] = Field(default_factory=dict)
    judge_agent_id: Name | None = None
    task_timeout_ms: float | None = Field(default=None, ge=1)

    kind: Name | None = None
    options: tuple[str | bool | int | float, ...] = ()
    require: Json = None
    veto: Json = None
    max_risk: Risk | None = None
    match: Match = "rules"

    @model_validator(mode="before")
    @classmethod
    def _flatten(cls, data: object) -> object:
        if not isinstance(data, Mapping):
            return data
        fields = tuple(cls.model_fields)
        flat = _given(respell_keys(data, (*fields, "voting_config"), {}))
        if not isinstance(written := flat.pop("voting_config", {}), Mapping):
            raise ValueError("voting_config: should be an object")
        for key, value in _given(written).items():
            name = next((name for name in respell_keys({key: value}, fields, {}) if name in fields), None)
            if name is None:
                raise ValueError(f"voting_config.{key}: is not a known field")
            if flat.setdefault(name, value) != value:
                raise ValueError(f"{name}: has one value on the node and another in voting_config")
        return flat

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.strategy == "llm_judge" and not self.judge_agent_id:
            raise ValueError("judge_agent_id: is required by the strategy llm_judge")
        if self.options and self.match in VERBATIM_MATCHES:
            raise ValueError(f"options: the match {self.match} takes each reply whole and reads none; use rules")
        return self

    def key(self, name: str) -> str:
        """Where in the state the node writes `name`."""
        return f"{self.id}_{name}"


def _given(data: Mapping[Any, Any]) -> dict[Any, Any]:
    return {key: value for key, value in data.items() if value is not None}
