"""Split a panel of records into one small vote a field."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

from moot.errors import InputError
from moot.kinds.base import Comparer, Kind, Models, Part, Path, Relation, dotted
from moot.kinds.record.alignment import align
from moot.kinds.record.fields import field_value
from moot.reading.literals import leaves
from moot.reading.reply import Reply
from moot.reading.task import Task
from moot.text.value import Value, handles_among, same_value

MAX_FIELDS = 20_000
NOTHING = Value("structured", None, None)
"""What a record says of a field that it leaves out or sets to null."""
EXPECTED = -1
"""Stands in a seat's place for the record that a label gives."""


class FieldValue(Kind[Value]):
    """What one field of a record holds."""

    name = "field"

    def read(self, reply: Reply, task: Task) -> Value:
        return field_value("", reply.answer)

    def key(self, value: Value) -> Hashable:
        return value.kind, value.key, value.unit, value.noun, value.qualifier

    def show(self, value: Value) -> Any:
        return value.shown

    def compare(self, one: Value, other: Value) -> Relation:
        """In a record, a year alone is not the date."""
        same = same_value(one, other) and ("date" not in (one.kind, other.kind) or one.key == other.key)
        return Relation.SAME if same else Relation.CONFLICT

    def comparer(self, values: Sequence[Value], task: Task, models: Models) -> Comparer[Value]:
        return Comparer(
            self.compare, keys_decide=not any(value.unit for value in values), handles=handles_among(values)
        )

    def vagueness(self, value: Value) -> int:
        return 0 if value.unit else 1


def split_records(votes: Mapping[int, Any], align_by: Mapping[str, str], expected: Any = None) -> list[Part]:
    """A part for each field, where most votes are JSON objects; else none.

    With an `expected` record, each field that it speaks of has its label among the values, under `EXPECTED`.
    """
    records = {seat: vote for seat, vote in votes.items() if isinstance(vote, dict)}
    if 2 * len(records) < len(votes) or not any(records.values()):
        return []
    labels = {EXPECTED: expected} if isinstance(expected, dict) else {}
    parts: list[Part] = []
    for path, given, is_ruled_out in _walk(records | labels, (), align_by, False):
        if len(parts) >= MAX_FIELDS:
            raise InputError(f"the records have more than the limit of {MAX_FIELDS:,} fields", field="answers")
        owners = [*records, EXPECTED] if EXPECTED in given or is_ruled_out else list(records)
        name = str(path[-1])
        values = _typed(name, {owner: given.get(owner) for owner in owners})
        is_two_way = all(isinstance(value, bool) for value in given.values())
        parts.append(Part(path, _FIELD_VALUE, values, frozenset(records.keys() - given.keys()), 2 if is_two_way else 0))
    return parts


_FIELD_VALUE = FieldValue()


def _typed(name: str, given: Mapping[int, Any]) -> dict[int, Value]:
    """Most agents give the same, so each distinct value is read once."""
    distinct = {repr(value): value for value in given.values()}
    typed = {written: NOTHING if value is None else field_value(name, value) for written, value in distinct.items()}
    return {owner: typed[repr(value)] for owner, value in given.items()}


def _walk(
    values: dict[int, Any], path: Path, align_by: Mapping[str, str], is_ruled_out: bool
) -> Iterator[tuple[Path, dict[int, Any], bool]]:
    """Each leaf's path, who gave what there, and whether it is in an item that the expected record rules out."""
    given = [value for value in values.values() if value is not None]
    objects = {owner: value for owner, value in values.items() if isinstance(value, dict)}
    lists = {owner: value for owner, value in values.items() if _is_table(value)}
    if any(objects.values()) and 2 * len(objects) > len(given):
        others = {owner: value for owner, value in values.items() if owner not in objects}
        for key in sorted({key for record in objects.values() for key in record}):
            inner = {owner: record[key] for owner, record in objects.items() if key in record}
            yield from _walk(inner | others, (*path, key), align_by, is_ruled_out)
    elif any(lists.values()) and 2 * len(lists) > len(given):
        name = dotted(tuple(step for step in path if isinstance(step, str)))
        key = align_by.get(name) or align_by.get("*")
        if name in align_by and not any(key in dict(leaves(item)) for items in lists.values() for item in items):
            raise InputError(f"no item of {name} has the field {key!r}", field="align_by")
        for number, row in enumerate(align(lists, key)):
            items = {owner: lists[owner][place] for owner, place in row.items()}
            is_unexpected = EXPECTED in lists and EXPECTED not in row
            yield from _walk(items, (*path, number), align_by, is_ruled_out or is_unexpected)
    else:
        yield path, values, is_ruled_out


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) and item for item in value)
