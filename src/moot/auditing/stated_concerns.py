"""The concerns that a history's answers state, as a study of one condition."""

import json
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from moot.auditing.choices import audit_choices
from moot.errors import ModelUnavailableError
from moot.tally.grouping import Grouped
from moot.types.choice_audit import ChoiceAudit
from moot.types.choice_study import MAX_CONCERNS, MAX_ENTRY_BYTES, ChoiceRow, ChoiceStudy
from moot.types.panel import RecordedPanel
from moot.types.protocols import Embedder

_MAX_CHARACTERS = MAX_ENTRY_BYTES // 4
_MAX_NAME_CHARACTERS = 200


class _Vote(NamedTuple):
    agent: str
    choice: str
    concerns: tuple[str, ...]


class StatedConcerns:
    """Only panels on which some voter states a concern are kept: on the others, none may have been asked for."""

    def __init__(self) -> None:
        self._votes: dict[str, list[_Vote]] = {}
        self._options: dict[str, tuple[str, ...]] = {}
        self._panels = 0

    def add(self, panel: RecordedPanel, grouped: Grouped) -> None:
        self._panels += 1
        if not any(answer.concerns for answer in grouped.answers):
            return
        votes = []
        for members in grouped.clusters:
            shown = grouped.shown[members[0]]
            choice = (shown if isinstance(shown, str) and shown.strip() else json.dumps(shown))[:_MAX_CHARACTERS]
            for answer in (grouped.answers[at] for at in members):
                concerns = tuple(concern[:_MAX_CHARACTERS] for concern in answer.concerns[:MAX_CONCERNS])
                votes.append(_Vote(answer.agent_id[:_MAX_CHARACTERS], choice, concerns))
        if len(votes) > 1 and any(vote.concerns for vote in votes):
            name = str(panel.task if panel.id is None else panel.id).strip()[:_MAX_NAME_CHARACTERS]
            name = name if name and name not in self._votes else f"{name} (panel {self._panels})".strip()
            self._votes[name] = votes
            if {vote.choice for vote in votes} <= set(panel.options):
                self._options[name] = panel.options

    def audit(self, embedder: Embedder | None) -> ChoiceAudit | None:
        """A study takes as many votes on every task, so only panels of the commonest size count."""
        if not self._votes:
            return None
        sizes = Counter(map(len, self._votes.values()))
        size = max(sizes, key=lambda size: (sizes[size], size))
        rows = tuple(
            ChoiceRow.parse({"place": task, "task": task, **vote._asdict()})
            for task, votes in self._votes.items()
            if len(votes) == size
            for vote in votes
        )
        study = ChoiceStudy(rows, task_options=self._options)
        result = None
        with suppress(ModelUnavailableError):  # The rest of the audit needs no model. A note tells of the fallback.
            result = embedder and audit_choices(study, embedder=embedder)
        result = result or audit_choices(study)
        notes = list(result.notes)
        if sizes[size] < self._panels:
            notes.append(f"This counts the {sizes[size]:,} of {self._panels:,} panels with {size} votes and a concern.")
        return result.model_copy(update={"notes": tuple(notes)})
