"""Which column of a table holds which field: as the user states, or else by its heading."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from shlex import quote

from moot.errors import UsageError
from moot.files.headings import meaning_of
from moot.files.layout import InputSettings, TableLayout
from moot.files.table import Row, column_key
from moot.types.settings import SETTINGS

PANEL_HEADINGS = {name: name for name in SETTINGS} | {
    "id": "id panel_id task_id question_id item_id case_id prompt_id qid panel item",
    "task": "task question prompt query problem",
    "options": "options choices",
    "expected": "expected expected_answer correct_answer gold gold_answer ground_truth reference truth",
    "sampled": "sampled",
    "evidence": "evidence",
    "criteria": "criteria",
    "checks": "checks",
}
ANSWER_HEADINGS = {
    "agent_id": "agent_id agent agent_name seat voter judge rater worker annotator reviewer",
    "output": "output outputs answer answers response reply completion agent_output model_output vote choice",
    "model": "model model_name model_id llm",
    "sources": "sources source",
    "saw": "saw seen",
    "weight": "weight",
    "cost": "cost",
    "correct": "correct is_correct",
}
WEAK_OUTPUT_HEADINGS = frozenset({"rating", "score", "label", "verdict", "text"})
"""Each may stand over the votes, or over something else. The cells decide."""
SIGNAL = "signals."
"""With a signal's name after it, the field of that signal's column."""

_SIGNAL_HEADING = re.compile(r"signals?[._](?P<name>.+)", re.IGNORECASE | re.DOTALL)
_SHOWN_COLUMNS = 20


def fields_by_key(headings: Mapping[str, str]) -> dict[str, str]:
    """The field of each heading's `column_key`. `headings` lists each field's headings, parted by spaces."""
    return {column_key(heading): field for field, listed in headings.items() for heading in listed.split()}


PANEL_FIELDS = fields_by_key(PANEL_HEADINGS | ANSWER_HEADINGS)


@dataclass(frozen=True)
class Columns:
    header: Row
    at: dict[str, int]
    """The column of each field but the id."""
    ids: list[int]
    """The columns that together name a panel."""
    stated: frozenset[str]
    """The fields that the user gave a column, or none."""

    @property
    def unknown(self) -> list[int]:
        known = {*self.at.values(), *self.ids}
        return [index for index in range(len(self.header.cells)) if index not in known]

    @property
    def key(self) -> list[int]:
        """The columns that a panel's rows share."""
        return self.ids or ([self.at["task"]] if "task" in self.at else [])

    @property
    def voter_at(self) -> int | None:
        return self.at.get("agent_id", self.at.get("model"))

    def names(self, indexes: Iterable[int]) -> str:
        return shown([self.header.cells[index] for index in indexes])

    def flag(self, field: str, *indexes: int) -> str:
        """The flag that would give the field these columns."""
        return self.flag_for((field, index) for index in indexes)

    def flag_for(self, fields: Iterable[tuple[str, int]]) -> str:
        return "--columns " + quote(",".join(f"{field}={self.header.cells[index]}" for field, index in fields))

    def agents_flag(self, indexes: Iterable[int]) -> str:
        return "--agents " + quote(",".join(self.header.cells[index] for index in indexes))

    def refusal(self, cause: str, advice: str) -> UsageError:
        return UsageError(f"{cause}. The columns are {shown(self.header.cells)}. {advice}", line=self.header.line)


def known_keys(fields: Mapping[str, str], settings: InputSettings) -> set[str]:
    """The keys by which a header is told from a title above it."""
    stated = [heading for headings in settings.layout.headings().values() for heading in headings]
    return {*fields, *map(column_key, [*stated, *settings.agents])} - {""}


def find_columns(header: Row, fields: Mapping[str, str], settings: InputSettings) -> Columns:
    """`fields` gives the field of each known heading's key."""
    stated = {
        field: [column_named(header, name) for name in names]
        for field, names in stated_headings(settings.layout, fields).items()
    }
    taken = {index for indexes in stated.values() for index in indexes}
    taken |= {column_named(header, name) for name in settings.agents}
    free = {index: heading for index, heading in enumerate(header.cells) if index not in taken}
    found: dict[str, list[int]] = {}
    for index, heading in free.items():
        if field := fields.get(column_key(heading)) or _signal_of(heading):
            found.setdefault(field, []).append(index)
    if fields is PANEL_FIELDS:
        labels = [index for index, heading in free.items() if meaning_of(heading) == "expected"]
        if len(labels) == 1 and "expected" not in {*found, *stated}:
            found["expected"] = labels
            settings.note(f"column {free[labels[0]]!r} is the right answer; if it is not, give --columns expected=")
        _add_by_context(found, stated, free)
    chosen = {
        field: [_best(header, field, indexes)] for field, indexes in found.items() if field not in stated
    } | stated
    at = {field: indexes[0] for field, indexes in chosen.items() if indexes and field != "id"}
    return Columns(header, at, chosen.get("id", []), frozenset(stated))


def stated_headings(layout: TableLayout, fields: Mapping[str, str]) -> dict[str, list[str]]:
    """The layout's headings, by the fields as moot spells them."""
    stated: dict[str, list[str]] = {}
    for name, headings in layout.headings().items():
        if not (field := fields.get(column_key(name)) or (fields is PANEL_FIELDS and _signal_of(name))):
            known = ", ".join(sorted(set(fields.values())))
            raise UsageError(f"--columns takes FIELD=HEADING, and {name!r} is none of the fields {known}")
        stated.setdefault(field, []).extend(headings)
        if len(stated[field]) > 1 and field != "id":
            raise UsageError(f"--columns gives the {field} more than one column; only the id may have several")
    return stated


def column_named(header: Row, name: str) -> int:
    exact = [index for index, heading in enumerate(header.cells) if heading == name]
    alike = [index for index, heading in enumerate(header.cells) if column_key(heading) == column_key(name)]
    if len(found := exact or alike) != 1:
        cause = "more than one column is" if found else "no column is"
        raise UsageError(f"{cause} named {name!r}; there are {shown(header.cells)}", line=header.line)
    return found[0]


def shown(headings: Sequence[str]) -> str:
    more = f" and {len(headings) - _SHOWN_COLUMNS:,} more" if len(headings) > _SHOWN_COLUMNS else ""
    return ", ".join(repr(heading[:40]) for heading in headings[:_SHOWN_COLUMNS]) + more


def _signal_of(heading: str) -> str | None:
    if named := _SIGNAL_HEADING.fullmatch(heading):
        return SIGNAL + named["name"].strip()
    return SIGNAL + "logprob" if column_key(heading) == "logprob" else None


def _add_by_context(found: dict[str, list[int]], stated: Mapping[str, list[int]], free: Mapping[int, str]) -> None:
    """What "label" or "text" holds depends on whether a column, such as `worker_id`, names the agents."""
    if not {"agent_id", "output"} & {*found, *stated}:
        stems = {index: re.sub(r"(?:id|name)$", "", column_key(heading)) for index, heading in free.items()}
        if voters := [index for index, stem in stems.items() if PANEL_FIELDS.get(stem) == "agent_id"]:
            found["agent_id"] = voters
    by_agent = any(stated.get(field, found.get(field)) for field in ("agent_id", "model"))
    has_output = "output" in found or "output" in stated
    for field, key, applies in (("expected", "label", not by_agent), ("task", "text", has_output or not by_agent)):
        fitting = [index for index, heading in free.items() if column_key(heading) == key]
        if applies and fitting and field not in found and field not in stated:
            found[field] = fitting


def _best(header: Row, field: str, indexes: list[int]) -> int:
    exact = [index for index in indexes if column_key(header.cells[index]) == column_key(field)]
    synonyms = [index for index in indexes if index not in exact]
    # Beside a column such as question_id, a plain id numbers the rows.
    first, *rivals = (synonyms or exact) if field == "id" else (exact or synonyms)
    if field.startswith(SIGNAL):
        first, *rivals = indexes
    if rivals:
        pair = f"{header.cells[first]!r} and {header.cells[rivals[0]]!r}"
        flag = quote(f"{field}={header.cells[first]}")
        raise UsageError(
            f"columns {pair} could both be the {field.replace(SIGNAL, 'signal ')}; name one, as in --columns {flag}",
            line=header.line,
        )
    return first
