"""Split a panel of records into one small vote a field."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from moot.errors import InputError
from moot.matching.alignment import align
from moot.matching.clusters import cluster
from moot.matching.grouping import Grouped
from moot.matching.relation import Relation
from moot.matching.typed import same_value
from moot.reading.fields import field_value
from moot.reading.literals import leaves
from moot.reading.replies import Reading
from moot.reading.value import Value

MAX_FIELDS = 20_000
NOTHING = Value("structured", None, None)
"""What a record says of a field that it leaves out or sets to null."""
_EXPECTED = -1
Path = tuple[str | int, ...]


class Field(NamedTuple):
    path: Path
    votes: Grouped
    given: Mapping[int, Any]
    """What each seat wrote there. A seat that left it out is absent."""
    expected: Value | None = None

    @property
    def topic(self) -> str:
        """Its path for any item of its lists or numbered objects, such as `lines.*.price`."""
        return dotted(tuple("*" if str(step).isdecimal() else step for step in self.path))


def dotted(path: Path) -> str:
    return ".".join(str(step).replace("\\", "\\\\").replace(".", "\\.") for step in path)


def records_of(grouped: Grouped) -> dict[int, dict[str, Any]]:
    """The seats' records by index, where most votes are JSON objects; else nothing."""
    votes = {index: reading.value.shown for index, reading in enumerate(grouped.readings) if reading.value}
    records = {index: shown for index, shown in votes.items() if isinstance(shown, dict)}
    return records if 2 * len(records) >= len(votes) and any(records.values()) else {}


def split_fields(grouped: Grouped, align_by: Mapping[str, str], expected: Any = None) -> list[Field]:
    """With an `expected` record, each field that it speaks of carries its label."""
    records = records_of(grouped)
    no_record = Reading("unreadable", reason="it is not a record")
    silent = [no_record if reading.value else reading for reading in grouped.readings]
    fields: list[Field] = []
    for path, given, listed in _walk(
        records | ({_EXPECTED: expected} if isinstance(expected, dict) else {}), (), align_by, False
    ):
        if len(fields) >= MAX_FIELDS:
            raise InputError(f"answers: the records have more than the limit of {MAX_FIELDS:,} fields")
        key = str(path[-1])
        values = {
            index: NOTHING if given.get(index) is None else field_value(key, given[index])
            for index in (*records, _EXPECTED)
        }
        readings = [Reading("voted", values[at]) if at in records else quiet for at, quiet in enumerate(silent)]
        two_way = all(isinstance(value, bool) for value in given.values())
        clusters = cluster(readings, compare_fields, plain_values_differ=True)
        votes = replace(
            grouped, readings=readings, clusters=clusters, options=2 * two_way, compare=compare_fields, whole=grouped
        )
        label = values[_EXPECTED] if _EXPECTED in given or listed else None
        fields.append(Field(path, votes, {at: value for at, value in given.items() if at != _EXPECTED}, label))
    return fields


def compare_fields(one: Reading, other: Reading) -> Relation:
    """In a record, a year alone is not the date."""
    first, second = one.value, other.value
    same = (
        first
        and second
        and same_value(first, second)
        and ("date" not in (first.kind, second.kind) or first.key == second.key)
    )
    return Relation.SAME if same else Relation.CONFLICT


def _walk(
    values: dict[int, Any], path: Path, align_by: Mapping[str, str], listed: bool
) -> Iterator[tuple[Path, dict[int, Any], bool]]:
    """Each leaf's path, who gave what there, and whether it is in an item that the expected record rules out."""
    given = [value for value in values.values() if value is not None]
    objects = {owner: value for owner, value in values.items() if isinstance(value, dict)}
    lists = {owner: value for owner, value in values.items() if _is_table(value)}
    if any(objects.values()) and 2 * len(objects) > len(given):
        nulls = {owner: value for owner, value in values.items() if owner not in objects}
        for key in sorted({key for record in objects.values() for key in record}):
            inner = {owner: record[key] for owner, record in objects.items() if key in record}
            yield from _walk(inner | nulls, (*path, key), align_by, listed)
    elif any(lists.values()) and 2 * len(lists) > len(given):
        name = dotted(tuple(step for step in path if isinstance(step, str)))
        key = align_by.get(name) or align_by.get("*")
        if name in align_by and not any(key in dict(leaves(item)) for items in lists.values() for item in items):
            raise InputError(f"align_by: no item of {name} has the field {key!r}")
        for number, row in enumerate(align(lists, key)):
            items = {owner: lists[owner][place] for owner, place in row.items()}
            yield from _walk(items, (*path, number), align_by, listed or (_EXPECTED in lists and _EXPECTED not in row))
    else:
        yield path, values, listed


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) and item for item in value)
