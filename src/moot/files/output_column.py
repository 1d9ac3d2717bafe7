"""Which column holds the votes in a table with a row an answer.

A heading such as `label`, `text` or even `answer` may as well stand over the task or the right answer. Those are the
same on every row of a panel, and votes are not. Where that leaves two columns, the table is refused.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from moot.files.column_traits import ENOUGH_TO_TELL, comparable, filled, is_prose, is_side_heading, sort_of
from moot.files.columns import WEAK_OUTPUT_HEADINGS, Columns, is_headed_as_an_id
from moot.files.table import Row, column_key


class _Panels:
    """The sampled rows, in the groups that some columns make. Without such columns they are one group."""

    def __init__(self, sample: Sequence[Row], key: Sequence[int], voter_at: int | None) -> None:
        self._sample, self._voter_at = sample, voter_at
        groups: dict[tuple[str, ...], list[Row]] = {}
        name: tuple[str, ...] = ()
        for row in sample:
            if any(cells := tuple(row.cells[at] for at in key)):
                name = cells
            groups.setdefault(name, []).append(row)
        self.shared = [rows for rows in groups.values() if len(rows) > 1]
        """The groups of more than one row."""

    def cells(self, at: int) -> list[str]:
        return [row.cells[at] for row in self._sample]

    def varies(self, at: int) -> bool:
        return any(len(set(_votes(rows, at))) > 1 for rows in self.shared)

    def ever_agrees(self, at: int) -> bool:
        return any(len(set(votes := _votes(rows, at))) < len(votes) for rows in self.shared)

    def mostly_meet(self, one: int, other: int) -> bool:
        """Whether the columns share a value in half of the panels, as votes and the right answer do."""
        met = sum(not set(_votes(rows, one)).isdisjoint(_votes(rows, other)) for rows in self.shared)
        return 2 * met >= len(self.shared) > 0

    def follows_the_voter(self, at: int) -> bool:
        """Whether each voter always has the same cell, as with a provider's name."""
        if self._voter_at is None:
            return False
        voters = self.cells(self._voter_at)
        return len(set(zip(voters, self.cells(at), strict=True))) == len(set(voters)) < len(voters)

    def seat_each_voter_once(self) -> bool:
        at = self._voter_at
        if at is None or len(self.shared) < 2:
            return False
        return all(len({row.cells[at] for row in rows}) == len(rows) for rows in self.shared)


def with_the_shared_id(columns: Columns, sample: Sequence[Row], note: Callable[[str], object]) -> Columns:
    """Where `id` only numbers the rows, one column such as `example_id` may name the panels."""
    if "id" in columns.stated or [column_key(columns.header.cells[at]) for at in columns.ids] != ["id"]:
        return columns
    if len({row.cells[columns.ids[0]] for row in sample}) < len(sample):
        return columns
    headed = [at for at in columns.unknown if is_headed_as_an_id(columns.header.cells[at])]
    fitting = [at for at in headed if _Panels(sample, [at], columns.voter_at).seat_each_voter_once()]
    if len(fitting) != 1:
        return columns
    note(
        f"rows are grouped into panels by column {columns.names(fitting)}, since {columns.names(columns.ids)} "
        "never repeats; to choose another, give --columns id=HEADING"
    )
    return replace(columns, ids=fitting)


def with_the_output(columns: Columns, sample: Sequence[Row], note: Callable[[str], object]) -> Columns:
    """The columns, with the output that their cells show. They have none if the table may be wide."""
    if "output" in columns.stated:
        return columns
    key = columns.key or _likely_key(columns, sample)
    panels = _Panels(sample, key, columns.voter_at)
    spare = [at for at in columns.unknown if at not in key]
    candidates = [at for at in spare if could_be_answers(columns.header.cells[at], panels.cells(at))]
    if "output" in columns.at:
        _refuse_a_label(columns, panels, columns.at["output"], candidates)
        return columns
    if columns.voter_at is None:
        return columns
    weak = [at for at in spare if column_key(columns.header.cells[at]) in WEAK_OUTPUT_HEADINGS]
    if not weak and not (key and 2 * sum(map(len, panels.shared)) > len(sample)):
        return columns
    if not (candidates := candidates or weak):
        return columns
    output = _choose(columns, panels, candidates, weak)
    if output in weak:
        _refuse_a_label(columns, panels, output, spare)
    elif len(spare) > 1 and not panels.varies(output):
        return columns
    if output not in weak or len(candidates) > 1:
        note(f"column {columns.names([output])} votes; to choose another, give --columns output=HEADING")
    found = {"output": output}
    for at in columns.unknown:
        field = {"text": "task", "label": "expected"}.get(column_key(columns.header.cells[at]))
        if field and at != output and field not in {*columns.at, *columns.stated} and not panels.varies(at):
            found[field] = at
    return replace(columns, at=columns.at | found)


def could_be_answers(heading: str, cells: Sequence[str]) -> bool:
    if not heading or is_headed_as_an_id(heading) or is_side_heading(heading):
        return False
    return any(cells) and sort_of(cells) != "times"


def _likely_key(columns: Columns, sample: Sequence[Row]) -> list[int]:
    """A column in whose groups no voter repeats. Whether it may serve as the id is settled when rows are grouped."""
    voter_at, headings = columns.voter_at, columns.header.cells
    if voter_at is None or "id" in columns.stated or (len(columns.unknown) < 2 and "output" not in columns.at):
        return []
    voters = {row.cells[voter_at] for row in sample}
    if len(voters) == len(sample):
        return []
    # Beside "human", a column "llm" holds votes, and the table is wide.
    if "agent_id" not in columns.at and any(row.cells.count(row.cells[voter_at]) > 1 for row in sample):
        return []
    names = [at for at in columns.unknown if column_key(headings[at]) not in WEAK_OUTPUT_HEADINGS - {"text"}]
    fitting = [at for at in names if _Panels(sample, [at], voter_at).seat_each_voter_once()]
    if headed := [at for at in fitting if is_headed_as_an_id(headings[at])]:
        return headed[:1]
    # If every column fits, nothing tells the id from the votes.
    return fitting[:1] if "output" in columns.at or len(fitting) < len(columns.unknown) else []


def _choose(columns: Columns, panels: _Panels, candidates: list[int], weak: list[int]) -> int:
    if len(candidates) == 1:
        return candidates[0]
    varying = [at for at in candidates if panels.varies(at)]
    rivals = varying if len(varying) > 1 else candidates
    if len(varying) == 1:
        [votes] = varying
        rivals = [
            votes,
            *(at for at in candidates if at != votes and not _is_no_vote(columns, panels, at, votes, weak)),
        ]
    if len(rivals) == 1:
        return rivals[0]
    raise columns.refusal(
        f"columns {columns.names(rivals)} could each be the output",
        f"Name it, as in {columns.flag('output', min(rivals, key=weak.__contains__))}",
    )


def _is_no_vote(columns: Columns, panels: _Panels, constant: int, varying: int, weak: list[int]) -> bool:
    """Whether a column that is the same throughout each panel is plainly not the votes of unanimous panels."""
    heading, is_text = column_key(columns.header.cells[constant]), sort_of(panels.cells(varying)) == "text"
    is_task = heading == "text" or is_prose(panels.cells(constant), least_words=3)
    has_many_panels = len(panels.shared) >= ENOUGH_TO_TELL
    if constant in weak and heading not in ("text", "label"):
        return False
    if varying in weak and heading != "label":
        # A rater's score is a vote, but a model's may be a mark for its answer.
        return is_text or "agent_id" in columns.at or has_many_panels
    if panels.follows_the_voter(varying) or not panels.ever_agrees(varying):
        return False
    if panels.mostly_meet(constant, varying):
        return True
    return is_text and heading != "label" and (is_task or has_many_panels)


def _refuse_a_label(columns: Columns, panels: _Panels, output: int, candidates: list[int]) -> None:
    """In many data sets `answer` is the right answer, and the votes lie beside it."""
    if column_key(columns.header.cells[output]) == "output" or not panels.shared or panels.varies(output):
        return
    for at in candidates:
        if _may_be_the_votes_instead(panels, output, at):
            raise columns.refusal(
                f"{columns.names([output])} never differs within a panel, so it may be the right answer, "
                f"and {columns.names([at])} the output",
                f"Give {columns.flag('output', at)} or {columns.flag('output', output)}",
            )


def _may_be_the_votes_instead(panels: _Panels, constant: int, other: int) -> bool:
    if panels.mostly_meet(constant, other) and panels.ever_agrees(other):
        return panels.cells(constant) != panels.cells(other)
    if len(panels.shared) < 2 or not panels.varies(other) or panels.follows_the_voter(other):
        return False
    sort = sort_of(panels.cells(other))
    return sort == "text" or (sort == sort_of(panels.cells(constant)) and panels.ever_agrees(other))


def _votes(rows: Sequence[Row], at: int) -> list[str]:
    return list(map(comparable, filled(row.cells[at] for row in rows)))
