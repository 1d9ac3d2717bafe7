"""Which columns vote in a table with a row an item and a column an agent."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from moot.errors import UsageError
from moot.files.column_traits import ENOUGH_TO_TELL, comparable
from moot.files.columns import PANEL_HEADINGS, Columns, column_named
from moot.files.headings import family_of_agents, is_headed_as_an_id, is_no_agent, meaning_of
from moot.files.layout import InputSettings
from moot.files.long_shape import likely_long_flag
from moot.files.table import Row, Table, cells_at
from moot.files.unlike_columns import refuse_a_form, refuse_unlike_columns, without_side_columns

_LEAST_GRID = 6
_MOST_KEYS_TRIED = 12
_NUMBER = re.compile(r"[-+]?[\d.,]+")


def voting_columns(
    table: Table, columns: Columns, sample: Sequence[Row], settings: InputSettings
) -> tuple[Columns, list[int]]:
    """The columns of the item itself, and those of the agents."""
    header = columns.header
    if not columns.ids and "id" not in columns.stated:
        index = [at for at in table.index if at in columns.unknown and header.cells[at] not in settings.agents]
        columns = replace(columns, ids=index)
    if settings.agents:
        agents = [column_named(header, name) for name in settings.agents]
        if len(set(agents)) < len(agents):
            raise UsageError("--agents names a column twice")
    else:
        agents = _agent_columns(table, columns, sample)
    ids = columns.ids
    if not ids and "id" not in columns.stated:
        spare = [at for at in columns.unknown if at not in agents]
        ids = [at for at in spare if is_headed_as_an_id(header.cells[at])][:1] or [at for at in spare if at == 0]
    own = replace(columns, at={field: at for field, at in columns.at.items() if field in PANEL_HEADINGS}, ids=ids)
    if not settings.agents:
        unused = [at for at in own.unknown if at not in agents and header.cells[at]]
        idle = ([] if columns.ids else ids) + unused
        others = f", and {columns.names(idle)} {'do' if len(idle) > 1 else 'does'} not" if idle else ""
        settings.note(f"columns {columns.names(agents)} vote{others}; to choose others, give --agents")
    return own, agents


def _agent_columns(table: Table, columns: Columns, sample: Sequence[Row]) -> list[int]:
    """Every column that is not known to be something else. One that never agrees with another may be a note."""
    headings = columns.header.cells
    if unnamed := [at for at in columns.unknown if at and not headings[at] and any(row.cells[at] for row in sample)]:
        raise UsageError(f"column {unnamed[0] + 1} has answers but no heading", line=columns.header.line)
    # Beside "human", a column "llm" is an agent.
    model = [columns.at["model"]] if "model" in columns.at else []
    agents = [
        at
        for at in sorted(columns.unknown + model)
        if headings[at] and not is_no_agent(headings[at]) and not is_headed_as_an_id(headings[at])
    ]
    refuse_a_form(columns, agents, sample)
    agents = without_side_columns(columns, agents, sample)
    has_id = bool(columns.ids) or "id" in columns.stated or any(map(is_headed_as_an_id, headings))
    if not has_id and 0 in agents and _numbers_the_rows(cells_at(sample, 0)):
        agents.remove(0)
    agreed = _agreements(agents, sample)
    _refuse_a_long_table(columns, agents, agreed, sample)
    if not any(agreed.values()) and table.is_json and not (has_id or "task" in columns.at):
        raise columns.refusal(
            'the objects have no "answers" or "output", and no two of their keys ever agree',
            'If each is one answer, give it as {"output": {...}}. ' + _advice(columns, sample),
        )
    if any(agreed.values()):
        if not has_id and 0 in agents and _names_the_rows(columns, agents, agreed, sample):
            agents.remove(0)
        strangers = [at for at in agents if not agreed[at] and any(row.cells[at] for row in sample)]
        if strangers and max(agreed.values()) >= ENOUGH_TO_TELL:
            raise columns.refusal(
                f"column {columns.names(strangers[:1])} never agrees with another, so it may be no agent",
                "Name the agents' columns with --agents",
            )
    if len(agents) < 2:
        raise columns.refusal('there is no "output" column, nor two columns of agents', _advice(columns, sample))
    if family_of_agents({at: headings[at] for at in agents}):
        # Beside plain agents, a `key` or `target` is no vote, whatever else it is.
        agents = [at for at in agents if meaning_of(headings[at]) not in ("expected", "possible label")]
    refuse_unlike_columns(columns, agents, sample, agreeing_rows=max(agreed.values(), default=0))
    return agents


def _advice(columns: Columns, sample: Sequence[Row]) -> str:
    flag = likely_long_flag(columns, sample) or "--columns id=HEADING,agent=HEADING,output=HEADING"
    return f"For a row an answer, give {flag}; for a column an agent, name those with --agents"


def _refuse_a_long_table(columns: Columns, agents: list[int], agreed: Counter[int], sample: Sequence[Row]) -> None:
    """In a table with a row an answer, the item repeats, and the column that names the voter is no vote."""
    if "model" in columns.at and not agreed[columns.at["model"]]:
        raise columns.refusal(
            f'{columns.names([columns.at["model"]])} names models, but no column is the "output"',
            _advice(columns, sample),
        )
    headed = [at for at in columns.unknown if is_headed_as_an_id(columns.header.cells[at])]
    if ids := columns.ids or headed:
        names = [tuple(row.cells[at] for at in ids) for row in sample]
        # An id may be written only on the first of its rows.
        is_sparse = any(names[0]) and 2 * sum(map(any, names)) <= len(names)
        if (is_sparse or _mostly_repeats([name for name in names if any(name)])) and "id" not in columns.stated:
            raise columns.refusal(
                f'rows share their {columns.names(ids)}, but no column is the "output"', _advice(columns, sample)
            )
    keys = [*headed, *([columns.at["task"]] if "task" in columns.at else []), *agents]
    cells = {at: cells_at(sample, at) for at in keys}
    repeating = [at for at in keys if _mostly_repeats(cells[at]) and len(set(cells[at])) > 1]
    for one, other in combinations([] if columns.ids else repeating[:_MOST_KEYS_TRIED], 2):
        if len(set(zip(cells[one], cells[other], strict=True))) < len(sample):
            continue
        is_grid = len(set(cells[one])) * len(set(cells[other])) == len(sample) >= _LEAST_GRID
        if is_grid or not (agreed[one] or agreed[other]):
            pair = f"{columns.names([one])} and {columns.names([other])}"
            raise columns.refusal(
                f"{pair} together name each row, as an item and its agent do", _advice(columns, sample)
            )
    if not any(agreed.values()) and 0 in agents and 2 * len(set(cells[0])) <= len(sample):
        raise columns.refusal("no two columns ever agree", _advice(columns, sample))


def _names_the_rows(columns: Columns, agents: list[int], agreed: Counter[int], sample: Sequence[Row]) -> bool:
    """Whether the first column is the id. Taking a dissenter for it would make every panel look more united."""
    first = cells_at(sample, 0)
    if len(set(first)) < len(first) or agreed[0] > (len(sample) / 10 if len(sample) >= 20 else 0):
        return False
    are_numbers = [all(_NUMBER.fullmatch(row.cells[at]) for row in sample if row.cells[at]) for at in agents]
    looks_like_the_rest = len(set(are_numbers)) == 1 and (are_numbers[0] or len(sample) == 1)
    if looks_like_the_rest and len(sample) < ENOUGH_TO_TELL:
        raise columns.refusal(
            f"column {columns.names([0])} may name the rows, or be an agent who never agrees",
            f"Give {columns.flag('id', 0)}, or name the agents' columns with --agents",
        )
    return True


def _agreements(agents: list[int], sample: Sequence[Row]) -> Counter[int]:
    """In how many rows each column has the same cell as another."""
    agreed = Counter[int]()
    for row in sample:
        plain = {at: comparable(row.cells[at]) for at in agents if row.cells[at]}
        counts = Counter(plain.values())
        agreed.update(at for at, cell in plain.items() if counts[cell] > 1)
    return agreed


def _numbers_the_rows(cells: list[str]) -> bool:
    return len(cells) > 2 and any(cells == [str(n + start) for n in range(len(cells))] for start in (0, 1))


def _mostly_repeats(values: Sequence[object]) -> bool:
    return 2 * sum(size for size in Counter(values).values() if size > 1) > len(values)
