"""Signs that a table has a row an answer, where none of moot's own headings names the voter."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import permutations

from moot.files.column_traits import SampledPanels, could_be_answers
from moot.files.columns import WEAK_OUTPUT_HEADINGS, Columns
from moot.files.headings import counts_repeats, meaning_of, names_the_task
from moot.files.table import Row, cells_at, column_key

_MOST_COLUMNS_TRIED = 12
_LEAST_SHARE_OF_GRID = 0.75


def with_the_voter(columns: Columns, sample: Sequence[Row], note: Callable[[str], object]) -> Columns:
    """A column such as `system` names the models if each of its values comes once in each panel."""
    if columns.voter_at is not None or {"agent_id", "model"} & columns.stated:
        return columns
    headings = columns.header.cells
    named = [at for at in columns.unknown if meaning_of(headings[at]) == "model"]
    has_votes = "output" in columns.at or any(_is_headed_as_votes(headings[at]) for at in columns.unknown)
    if len(named) != 1 or not has_votes:
        return columns
    [voter] = named
    # A column that agrees with another holds votes, and a long text is a system's prompt.
    if any(row.cells.count(row.cells[voter]) > 1 or len(row.cells[voter].split()) > 4 for row in sample):
        return columns
    keys = [columns.key] if columns.key else [[at] for at in columns.unknown if at != voter]
    if not any(_form_a_grid(sample, key, voter) for key in keys):
        return columns
    note(f"column {columns.names(named)} names the models; if it does not, give --columns model=")
    return replace(columns, at=columns.at | {"model": voter})


def with_numbered_samples(columns: Columns, sample: Sequence[Row], note: Callable[[str], object]) -> Columns:
    """Where a column such as `sample_idx` counts the answers to each `problem_id`, a row is an answer."""
    if columns.voter_at is not None or {"id", "output"} & columns.stated:
        return columns
    headings = columns.header.cells
    counters = [at for at in columns.unknown if counts_repeats(headings[at])]
    key = columns.key or [at for at in columns.unknown if names_the_task(headings[at])]
    if len(counters) != 1 or len(key) != 1 or not _form_a_grid(sample, key, counters[0]):
        return columns
    if "output" not in columns.at:
        votes = [at for at in _could_vote(columns, sample) if at not in counters]
        if len(votes) != 1 or not _is_headed_as_votes(headings[votes[0]]):
            return columns
        note(f"column {columns.names(votes)} votes; to choose another, give --columns output=HEADING")
        columns = replace(columns, at=columns.at | {"output": votes[0]})
    if columns.key:
        return columns
    note(f"rows are grouped into panels by column {columns.names(key)}; to choose another, give --columns id=HEADING")
    return replace(columns, ids=key)


def likely_long_flag(columns: Columns, sample: Sequence[Row]) -> str | None:
    """The flag that reads a row as an answer, if the cells favour one: votes agree on an item more than by voter."""
    known = columns.key + ([] if columns.voter_at is None else [columns.voter_at])
    tried = (known + columns.unknown)[:_MOST_COLUMNS_TRIED]
    could_vote = [at for at in _could_vote(columns, sample) if at in tried]
    agreement = Counter[tuple[int, int, int]]()
    for item, voter in permutations(tried, 2):
        if item == columns.voter_at or voter in columns.key or not _form_a_grid(sample, [item], voter):
            continue
        panels = SampledPanels(sample, [item], voter)
        votes = [at for at in could_vote if at not in (item, voter) and panels.varies(at) and panels.ever_agrees(at)]
        if len(votes) == 1:
            agreement[item, voter, votes[0]] = len(sample) - len({(r.cells[item], r.cells[votes[0]]) for r in sample})
    best = [reading for reading, count in agreement.items() if count == max(agreement.values())]
    if len(best) != 1:
        return None
    return columns.flag_for(zip(("id", "agent", "output"), best[0], strict=True))


def _form_a_grid(sample: Sequence[Row], key: Sequence[int], voter: int) -> bool:
    """Whether most voters answer most items, and none answers one twice."""
    panels = SampledPanels(sample, key, voter)
    places = len(panels.shared) * len(set(panels.cells(voter)))
    return panels.seat_each_voter_once() and len(sample) >= _LEAST_SHARE_OF_GRID * places


def _could_vote(columns: Columns, sample: Sequence[Row]) -> list[int]:
    headings = columns.header.cells
    return [at for at in columns.unknown if could_be_answers(headings[at], cells_at(sample, at))]


def _is_headed_as_votes(heading: str) -> bool:
    return meaning_of(heading) == "output" or column_key(heading) in WEAK_OUTPUT_HEADINGS
