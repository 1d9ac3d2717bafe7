"""The column in which each row lists a whole panel's answers, if a table has one."""

from collections.abc import Sequence

from moot.files.cells import list_in, object_in
from moot.files.column_traits import could_be_answers, filled, sort_of
from moot.files.columns import PANEL_FIELDS, Columns, column_named
from moot.files.headings import family_of_agents, heading_words, is_plural_of_output
from moot.files.layout import InputSettings
from moot.files.table import Row, cells_at, column_key


def field_listed_under(heading: str) -> str | None:
    """The field of which the heading is a plural: `output` for `responses` or `model_answers`."""
    last = "".join(heading_words(heading)[-1:])
    if PANEL_FIELDS.get(column_key(heading)) not in (None, "output") or not last.endswith("s"):
        return None
    return "output" if is_plural_of_output(heading) else PANEL_FIELDS.get(last.removesuffix("s"))


def column_of_listed_answers(columns: Columns, sample: Sequence[Row], settings: InputSettings) -> int | None:
    """None where a list is one agent's answer, as it is when rows share a panel or several columns vote."""
    headings = columns.header.cells

    def holds_lists(at: int) -> bool:
        given = filled(cells_at(sample, at))
        lists = [cell for cell in given if cell.startswith("[")]
        is_mostly_lists = 2 * len(lists) >= len(given)
        return is_mostly_lists and (sort_of(lists) == "lists" or any(list_in(cell) for cell in lists))

    def holds_objects(at: int) -> bool:
        given = filled(cells_at(sample, at))
        return bool(given) and 2 * sum(bool(object_in(cell)) for cell in given) >= len(given)

    if settings.agents:
        at = column_named(columns.header, settings.agents[0])
        return at if len(settings.agents) == 1 and (holds_lists(at) or holds_objects(at)) else None
    output = [columns.at["output"]] if "output" in columns.at else []
    if "output" in columns.stated and not any(field_listed_under(headings[at]) for at in output):
        return None
    others = [
        at
        for at in ([] if "output" in columns.stated else columns.unknown)
        if could_be_answers(headings[at], cells_at(sample, at))
        and field_listed_under(headings[at]) not in ("model", "agent_id")
    ]
    keyed = [at for at in output + others if is_plural_of_output(headings[at]) and holds_objects(at)]
    if len(keyed) == 1 and "output" not in columns.stated and _has_a_panel_a_row(columns, sample):
        _refuse_records(columns, keyed[0], cells_at(sample, keyed[0]))
        settings.note(f"each key in column {columns.names(keyed)} is an agent; to choose others, give --agents")
        return keyed[0]
    listing = [at for at in output + others if holds_lists(at)]
    if len(listing) != 1 or not _has_a_panel_a_row(columns, sample):
        return None
    [at] = listing
    is_plural = field_listed_under(headings[at]) == "output"
    if not is_plural and (output or len(others) > 1):
        return None
    # Votes repeat within a list, and tags or passages do not.
    repeats = any(
        len(set(map(str, listed))) < len(listed) for cell in cells_at(sample, at) if (listed := list_in(cell))
    )
    rivals = [other for other in output + others if other != at]
    if not (is_plural or repeats) or (rivals and not repeats):
        raise columns.refusal(
            f"column {columns.names([at])} holds lists, which may or may not be each panel's answers",
            f"If they are, give {columns.agents_flag([at])}; if not, name the agents' columns with --agents",
        )
    settings.note(f"each list in column {columns.names([at])} is a panel's answers; to choose others, give --agents")
    return at


def _refuse_records(columns: Columns, at: int, cells: Sequence[str]) -> None:
    """An object's keys may as well be the fields of one answer, unless they are plainly agents."""
    keys = list(dict.fromkeys(key for cell in cells for key in object_in(cell) or ()))
    if len(family_of_agents(dict(enumerate(keys)), by_any_affix=False)) < len(keys):
        raise columns.refusal(
            f"column {columns.names([at])} holds objects, whose keys may be agents or the fields of one answer",
            f"If they are agents, give {columns.agents_flag([at])}; if fields, {columns.flag('output', at)}",
        )


def _has_a_panel_a_row(columns: Columns, sample: Sequence[Row]) -> bool:
    if not columns.key:
        return columns.voter_at is None and any(map(field_listed_under, columns.header.cells))
    names = {tuple(row.cells[at] for at in columns.key) for row in sample}
    return len(names) == len(sample) and all(map(any, names))
