"""Which rows of a table with a row an answer are one panel.

Answers to different questions must never be counted together. So where a voter repeats within what would be one
panel, or a column that moot does not know parts its rows, that column is shown to be the id, or the table is refused.
"""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from itertools import islice

from moot.files.column_traits import could_be_answers, sort_of
from moot.files.columns import Columns
from moot.files.headings import family_of_agents, is_headed_as_an_id, is_side_heading
from moot.files.row_store import RowStore
from moot.files.table import Row, Table, cells_at, column_key
from moot.types.base import MAX_ANSWERS

_SAMPLED_PANELS = 200
_MEASUREMENT = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*(?:e[-+]?\d+)?", re.IGNORECASE)
_ONE_PANEL = "if all rows answer one question, give --columns id="

Values = Sequence[Hashable]


def group_into_panels(table: Table, rows: RowStore, columns: Columns, note: Callable[[str], object]) -> Columns:
    """Group the stored rows. Returns the columns, with the id that was found if they had none."""
    if "id" in columns.stated:
        rows.group(columns.ids, columns.at.get("task"))
        return columns
    if table.may_be_one_panel and _ids_name_the_answers(table, rows, columns):
        columns = replace(columns, ids=[])
    elif not columns.ids and "task" not in columns.at:
        columns = replace(columns, ids=_unnamed_id(table, rows, columns))
        if columns.ids:
            note(f"rows are grouped into panels by column {columns.names(columns.ids)}; {_ONE_PANEL}")
    rows.group(columns.ids, columns.at.get("task"))
    if rows.every_row_is_a_panel():
        _refuse_lone_answers(table, rows, columns)
    elif columns.ids or "task" in columns.at:
        _refuse_merged_panels(table, rows, columns)
    return columns


def _ids_name_the_answers(table: Table, rows: RowStore, columns: Columns) -> bool:
    """Whether each answer has an id of its own, while the task is one or every voter is another."""
    if len(columns.ids) != 1 or columns.header.cells[columns.ids[0]] != "id" or not 1 < rows.count <= MAX_ANSWERS:
        return False

    def distinct(at: int | None) -> int:
        return 0 if at is None else len({row.cells[at] for row in rows} - {""})

    tasks = distinct(columns.at.get("task"))
    is_one_question = tasks == 1 or (tasks == 0 and distinct(columns.voter_at) == rows.count)
    others = (_values(table, rows, at) for at in columns.unknown)
    return distinct(columns.ids[0]) == rows.count and is_one_question and not any(map(_makes_groups, others))


def _unnamed_id(table: Table, rows: RowStore, columns: Columns) -> list[int]:
    """The one column that gives each voter a single answer in each of its groups; none if the table is one panel."""
    voter_at = columns.voter_at
    # A row with no voter gets its own number, so that it repeats none.
    voters = [] if voter_at is None else array("q", (hash(row.cells[voter_at] or n) for n, row in enumerate(rows)))
    is_repeated = len(set(voters)) < len(voters)
    fitting: dict[int, int] = {}  # By the grouping that it makes, since an id and its question's text make the same.
    doubtful = []
    for at in columns.unknown:
        values, heading = _values(table, rows, at), columns.header.cells[at]
        count = len(set(values))
        if count < 2 or (count == rows.count and not heading):
            continue
        makes_groups = _makes_groups(values)
        parts_the_voters = is_repeated and _no_voter_repeats(values, voters)
        # Each row may be another question. But an array's answers often bring their own reasoning or time.
        may_name_rows = (is_repeated or not voters) and (not table.may_be_one_panel or is_headed_as_an_id(heading))
        if makes_groups and parts_the_voters:
            fitting.setdefault(_grouping(values), at)
        elif makes_groups or may_name_rows or (parts_the_voters and count < rows.count):
            doubtful.append(at)
    if len(fitting) == 1:
        return list(fitting.values())
    named = [at for at in fitting.values() if not is_side_heading(columns.header.cells[at])]
    if len(named) == 1 and is_headed_as_an_id(columns.header.cells[named[0]]):
        return named
    if suspects := list(fitting.values()) or doubtful:
        raise columns.refusal(
            f"no column is known to be the id or the task, and {columns.names(suspects)} may tell questions apart",
            f"Name the id, as in {columns.flag('id', suspects[0])}; {_ONE_PANEL}",
        )
    if voter_at is not None and _answer_in_rounds(voters, in_order=table.may_be_one_panel):
        raise columns.refusal(
            f"every {columns.names([voter_at])} answers more than once, and no column tells questions apart",
            f"Add an id column, or name it with --columns id=HEADING; {_ONE_PANEL}",
        )
    return []


def _refuse_lone_answers(table: Table, rows: RowStore, columns: Columns) -> None:
    """Panels of one answer each are more often a misread table than what was meant."""
    sample = list(islice(rows, _SAMPLED_PANELS))
    voter_at, output_at = columns.voter_at, columns.at["output"]
    key = columns.key
    advice = (
        "Name the column that a panel's rows share with --columns id=HEADING, or the agents' columns with --agents; "
        f"if each panel does have one answer, give {columns.flag('id', *key)}"
    )
    if rows.a_task_has_several_ids():
        raise columns.refusal(
            "every row has an id of its own though tasks repeat, so each answer would be a panel",
            "To group the rows by task, give --columns id=. " + advice,
        )
    if family := family_of_agents({at: columns.header.cells[at] for at in columns.unknown}):
        advice = f"If each column is an agent, give {columns.agents_flag(family)}. {advice}"
    if sort_of(row.cells[output_at] for row in sample) == "lists":
        advice = f"If each list holds a panel's answers, give {columns.agents_flag([output_at])}. {advice}"
        is_doubtful = True
    elif any(could_be_answers(columns.header.cells[at], cells_at(sample, at)) for at in columns.unknown):
        is_doubtful = True
    elif voter_at is not None:
        is_doubtful = len({row.cells[voter_at] for row in rows}) > 1
    else:
        # Under any other heading, a lone cell may be the right answer, or several answers in one text.
        is_doubtful = column_key(columns.header.cells[output_at]) != "output" or any(
            _makes_groups(_values(table, rows, at)) for at in columns.unknown
        )
    if is_doubtful or (table.may_be_one_panel and columns.ids):
        cause = f"with {columns.names([output_at])} as the output, each panel would have one answer"
        raise columns.refusal(cause, advice)


def _refuse_merged_panels(table: Table, rows: RowStore, columns: Columns) -> None:
    """An id may start again in each data set, and one prompt may be put about many documents."""
    voter_at = columns.voter_at
    # A repeated agent fails its own panel. A model may well be asked twice, so that alone proves nothing.
    if not columns.unknown or "agent_id" in columns.at or (columns.ids and voter_at is None):
        return

    def voters_of(panel: list[Row]) -> list[str]:
        return ["" if voter_at is None else row.cells[voter_at] for row in panel]

    repeating = (panel for panel in rows.panels() if len(set(voters_of(panel))) < len(panel))
    seen, splits = 0, Counter[int]()
    for panel in islice(repeating, _SAMPLED_PANELS):
        seen += 1
        splits.update(at for at in columns.unknown if _splits_into_panels(_values(table, panel, at), voters_of(panel)))
    for at, count in splits.most_common(1):
        if 2 * count >= seen:
            key = columns.key
            raise columns.refusal(
                f"column {columns.names([at])} parts rows with the same {columns.names(key)} into like groups",
                f"If those are different questions, give {columns.flag('id', *key, at)}; "
                f"if they are one, {columns.flag('id', *key) if columns.ids else '--columns id='}",
            )


def _values(table: Table, rows: RowStore | list[Row], at: int) -> Values:
    """A number for each cell of the column, equal for equal cells. Empty if the column cannot name panels."""
    values = array("q")
    is_measured, fills_down, blanks = False, False, 0
    for number, row in enumerate(rows):
        if cell := row.cells[at]:
            values.append(hash(cell))
            is_measured = is_measured or bool(_MEASUREMENT.fullmatch(cell))
            # A sheet may have an id only on the first of its rows.
            fills_down = fills_down or (number == 0 and not table.is_json)
        else:
            values.append(values[-1] if fills_down else number)
            blanks += not fills_down
    if 2 * blanks > len(values):
        return ()
    # Times and scores have fractions, but so may an id such as 1.2, which then repeats evenly.
    sizes = set(Counter(values).values())
    return () if is_measured and (len(sizes) > 1 or sizes == {1}) else values


def _makes_groups(values: Values) -> bool:
    return sum(size > 1 for size in Counter(values).values()) > 1


def _no_voter_repeats(values: Values, voters: Values) -> bool:
    return len(set(zip(values, voters, strict=True))) == len(values)


def _splits_into_panels(values: Values, voters: Values) -> bool:
    """Whether the groups look like panels: no voter repeats in one, or all have the same voters."""
    if not _makes_groups(values):
        return False
    groups: dict[Hashable, Counter[Hashable]] = {}
    for value, voter in zip(values, voters, strict=True):
        groups.setdefault(value, Counter())[voter] += 1
    return _no_voter_repeats(values, voters) or all(group == groups[values[0]] for group in groups.values())


def _grouping(values: Values) -> int:
    """A digest of which rows go together, whatever they are called."""
    numbers: dict[Hashable, int] = {}
    return hash(tuple(numbers.setdefault(value, len(numbers)) for value in values))


def _answer_in_rounds(voters: Values, *, in_order: bool) -> bool:
    """Whether there are several voters and each repeats; with `in_order`, in one turn after another."""
    counts = Counter(voters)
    if len(counts) < 2 or min(counts.values()) < 2:
        return False
    return not in_order or all(voter == voters[at % len(counts)] for at, voter in enumerate(voters))
