"""Panels from a table with a row an item and a column an agent."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice

from moot.errors import UsageError
from moot.files.table import Row, Table, column_key
from moot.text.words import word_set

_SAMPLED_ROWS = 200
_ENOUGH_TO_TELL = 8
_NO_AGENTS = word_set(
    "mean avg average median total sum std majority consensus note notes remark remarks comment comments"
)


def as_answer_rows(table: Table, fields: Mapping[int, str], agents: Sequence[str]) -> tuple[Table, Iterator[list[Row]]]:
    """The same table with a row an answer, and those rows by item. `fields` names the columns of the item itself."""
    header = table.header
    sample = list(islice(table.rows, _SAMPLED_ROWS))
    fields = dict(fields)
    columns = _named_columns(header, agents) if agents else _agent_columns(header, fields, sample)
    if 0 not in columns and 0 not in fields and "id" not in fields.values():
        fields[0] = "id"
    shared = [index for index in fields if index not in columns]
    long_header = Row(header.line, [*(fields[index] for index in shared), "agent_id", "output"])

    def items() -> Iterator[list[Row]]:
        for row in chain(sample, table.rows):
            known = [row.cells[index] for index in shared]
            yield [Row(row.line, [*known, header.cells[at], row.cells[at]], row.failure) for at in columns]

    return Table(long_header, table.delimiter, iter(())), items()


def _named_columns(header: Row, agents: Sequence[str]) -> list[int]:
    place = {column_key(heading): index for index, heading in enumerate(header.cells)}
    place |= {heading: index for index, heading in enumerate(header.cells)}
    if unknown := [name for name in agents if name not in place and column_key(name) not in place]:
        raise UsageError(
            f"no column is named {unknown[0]!r}; there are {', '.join(header.cells[:20])}", line=header.line
        )
    return [place[name if name in place else column_key(name)] for name in agents]


def _agent_columns(header: Row, fields: Mapping[int, str], sample: Sequence[Row]) -> list[int]:
    """Every column that is not known to be something else. One that never agrees with another may be a note."""
    columns = [
        index
        for index, heading in enumerate(header.cells)
        if index not in fields and heading and column_key(heading) not in _NO_AGENTS
    ]
    if unnamed := [
        at for at, heading in enumerate(header.cells) if at and not heading and any(r.cells[at] for r in sample)
    ]:
        raise UsageError(f"column {unnamed[0] + 1} has answers but no heading", line=header.line)

    def agreements(index: int) -> int:
        return sum(
            bool(row.cells[index])
            and any(_plain(row.cells[index]) == _plain(row.cells[at]) for at in columns if at != index)
            for row in sample
        )

    numbering = [row.cells[0] for row in sample]
    if (
        0 in columns
        and len(sample) > 2
        and any(numbering == [str(n + start) for n in range(len(sample))] for start in (0, 1))
    ):
        columns.remove(0)
    counts = {index: agreements(index) for index in columns}
    if not any(counts.values()) and 0 in columns and len(set(numbering)) <= len(sample) / 2:
        raise UsageError(
            'no two columns ever agree. Head a long table "id", "agent" and "output"; '
            "for a column an agent, name those with --agents",
            line=header.line,
        )
    if any(counts.values()):
        distinct = len({row.cells[0] for row in sample}) == len(sample)
        names_the_rows = distinct and (
            not counts.get(0, 1) or (len(sample) >= 20 and counts.get(0, 99) <= len(sample) / 10)
        )
        if names_the_rows and "id" not in fields.values():
            columns.remove(0)
        strangers = [index for index in columns if not counts[index] and any(row.cells[index] for row in sample)]
        if strangers and max(counts.values()) >= _ENOUGH_TO_TELL:
            raise UsageError(
                f"column {header.cells[strangers[0]]!r} never agrees with another, so it may be no "
                "agent; name the agents' columns with --agents",
                line=header.line,
            )
    if len(columns) < 2:
        seen = ", ".join(repr(heading[:30]) for heading in header.cells[:12])
        raise UsageError(
            f'no "output" column among {seen}; give the table a row an answer, or a column an agent', line=header.line
        )
    return columns


def _plain(cell: str) -> str:
    return cell.casefold().removesuffix(".0")
