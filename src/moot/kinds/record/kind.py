"""The kind that assembles a record from each field's winner."""

from collections.abc import Mapping, Sequence
from typing import Any

from moot.errors import InputError
from moot.kinds.base import Part, Path, SplitKind
from moot.kinds.values import AnyValue
from moot.kinds.values.stated import Stated


class Record(AnyValue, SplitKind[Stated]):
    """A field that a record leaves out is a vote for leaving it out."""

    name = "record"
    part_name = "field"

    def name_for(self, values: Sequence[Stated]) -> str:
        return self.name

    def split(self, values: Mapping[int, Stated], align_by: Mapping[str, str]) -> list[Part]:
        parts = super().split(values, align_by)
        others = sum(not isinstance(stated.value.shown, dict) for stated in values.values())
        if 2 * others > len(values):
            raise InputError("most answers are not JSON objects, which a vote field by field needs", field="answers")
        return parts

    def assemble(self, winners: Mapping[Path, Any]) -> Any:
        return _nest(list(winners.items()), 0) if winners else {}


def _nest(leaves: Sequence[tuple[Path, Any]], depth: int) -> Any:
    if len(leaves[0][0]) == depth:
        return leaves[0][1]
    branches: dict[str | int, list[tuple[Path, Any]]] = {}
    for leaf in leaves:
        branches.setdefault(leaf[0][depth], []).append(leaf)
    built = {step: _nest(branch, depth + 1) for step, branch in branches.items()}
    return list(built.values()) if isinstance(leaves[0][0][depth], int) else built
