"""Which column holds the votes in a table with a row an answer.

A heading such as `label`, `text` or even `answer` may as well stand over the task or the right answer. Those are the
same on every row of a panel, and votes are not. Where that leaves two columns, the table is refused.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from moot.files.column_traits import ENOUGH_TO_TELL, SampledPanels, could_be_answers, is_prose, sort_of
from moot.files.columns import WEAK_OUTPUT_HEADINGS, Columns
from moot.files.headings import is_headed_as_an_id, meaning_of
from moot.files.table import Row, column_key

_MOST_FLAGS_SHOWN = 3


def with_the_shared_id(columns: Columns, sample: Sequence[Row], note: Callable[[str], object]) -> Columns:
    """Where `id` only numbers the rows, one column such as `example_id` may name the panels."""
    if "id" in columns.stated or [column_key(columns.header.cells[at]) for at in columns.ids] != ["id"]:
        return columns
    if len({row.cells[columns.ids[0]] for row in sample}) < len(sample):
        return columns
    headed = [at for at in columns.unknown if is_headed_as_an_id(columns.header.cells[at])]
    fitting = [at for at in headed if SampledPanels(sample, [at], columns.voter_at).seat_each_voter_once()]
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
    panels = SampledPanels(sample, key, columns.voter_at)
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
    names = [at for at in names if meaning_of(headings[at]) != "output"]
    fitting = [at for at in names if SampledPanels(sample, [at], voter_at).seat_each_voter_once()]
    if headed := [at for at in fitting if is_headed_as_an_id(headings[at])]:
        return headed[:1]
    # If every column fits, nothing tells the id from the votes.
    return fitting[:1] if "output" in columns.at or len(fitting) < len(columns.unknown) else []


def _choose(columns: Columns, panels: SampledPanels, candidates: list[int], weak: list[int]) -> int:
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
    # The likeliest flag comes first: words of an answer, then text before numbers, which are often marks.
    headings = columns.header.cells
    worded = [at for at in rivals if meaning_of(headings[at]) == "output"]
    likely = sorted(worded or rivals, key=lambda at: (sort_of(panels.cells(at)) == "numbers", at in weak))
    flags = " or ".join(columns.flag("output", at) for at in likely[:_MOST_FLAGS_SHOWN])
    raise columns.refusal(f"columns {columns.names(rivals)} could each be the output", f"Give {flags}")


def _is_no_vote(columns: Columns, panels: SampledPanels, constant: int, varying: int, weak: list[int]) -> bool:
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


def _refuse_a_label(columns: Columns, panels: SampledPanels, output: int, candidates: list[int]) -> None:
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


def _may_be_the_votes_instead(panels: SampledPanels, constant: int, other: int) -> bool:
    if panels.mostly_meet(constant, other) and panels.ever_agrees(other):
        return panels.cells(constant) != panels.cells(other)
    if len(panels.shared) < 2 or not panels.varies(other) or panels.follows_the_voter(other):
        return False
    sort = sort_of(panels.cells(other))
    return sort == "text" or (sort == sort_of(panels.cells(constant)) and panels.ever_agrees(other))
