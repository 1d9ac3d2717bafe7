"""Find how each figure of a reply follows from those in its task.

In "The coat is $60 in the sale. Tax brings that to $64.80", the second figure rests on all that the first does, and on
the tax rate too. That holds in whichever order the reply gives them.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Literal, NamedTuple

from moot.text.value import AMOUNTS, Value

_MOST_GIVEN, _MOST_WORKED_OUT = 10, 14
"""With more figures than these, nearly any number follows from them by chance."""
_CONVERSIONS = (2, 7, 8, 12, 24, 30, 52, 60, 100, 365, 1000, 1024, 3600)
_LARGEST = 10**15
_MOST_ROUNDED_OFF = 0.15

Way = Literal["given", "one operation", "conversion", "rounding", "two operations"]


class Derived(NamedTuple):
    size: float
    basis: frozenset[int]
    """The places, among the task's figures, of those that it rests on."""
    way: Way = "given"
    operands: tuple[float, ...] = ()


def size_of(value: Value) -> float | None:
    """None for what cannot enter a calculation."""
    if value.kind not in AMOUNTS or value.unit == "th" or not isinstance(value.key, Fraction):
        return None
    return abs(float(value.key)) if not value.key or 1 / _LARGEST < abs(value.key) < _LARGEST else None


def derive(sizes: Iterable[float], figures: Sequence[Value]) -> dict[float, Derived]:
    """Those of the sizes that follow from the task's figures, or from each other."""
    pending = list(dict.fromkeys(filter(None, sizes)))
    given = [(size, value.unit) for value in dict.fromkeys(figures) if (size := size_of(value))]
    if len(pending) > _MOST_WORKED_OUT or len(given) > _MOST_GIVEN:
        return {}
    known = [Derived(form, frozenset({at})) for at, (size, unit) in enumerate(given) for form in _forms(size, unit)]
    found = {}
    while pending and (step := _next_step(pending, known)):
        pending.remove(step.size)
        known.append(step)
        found[step.size] = step
    return found


def are_related(sizes: Collection[float], figures: Sequence[Value]) -> bool:
    """Whether one of the sizes follows in one step from the others and the task's figures."""
    numbers = dict.fromkeys(filter(None, [*sizes, *map(size_of, figures)]))
    if len(numbers) > _MOST_WORKED_OUT + _MOST_GIVEN:
        return False
    known = [Derived(size, frozenset({at})) for at, size in enumerate(numbers)]
    results = (made for results in _one_step_from(known) for made in results)
    return any(math.isclose(made.size, size) and size not in made.operands for made in results for size in sizes)


def _forms(size: float, unit: str) -> list[float]:
    """25% enters a calculation as 0.25, 1.25 or 0.75, and 18 cents as 0.18."""
    if unit == "%":
        return [form for form in (size / 100, 1 + size / 100, 1 - size / 100) if form > 0]
    return [size, size / 100] if unit.startswith("¢") else [size]


def _next_step(sizes: Sequence[float], known: Sequence[Derived]) -> Derived | None:
    """Short calculations are tried first, as they seldom fit by chance."""
    combined, converted = _one_step_from(known)
    for results in (combined, converted):
        for size in sizes:
            if fits := [each for each in results if math.isclose(each.size, size)]:
                return _simplest(fits, size)
    near = [*(each._replace(operands=(each.size,)) for each in known if each.way != "given"), *combined]
    for size in sizes:
        if fits := [each._replace(way="rounding") for each in near if _rounds_to(each.size, size)]:
            return _simplest(fits, size)
    halfway = defaultdict(list)
    for each in (*combined, *converted):
        halfway[f"{each.size:.9g}"].append(each)
    for size in sizes:
        # Undoing the last operation gives the number that it must have started from.
        undone = (start for last in known for start in _combined(Derived(size, frozenset()), last))
        fits = [
            Derived(size, first.basis | start.basis, "two operations", first.operands + start.operands[1:])
            for start in undone
            for first in halfway.get(f"{start.size:.9g}", ())
            if first.basis.isdisjoint(start.basis)
        ]
        if fits:
            return _simplest(fits, size)
    return None


def _one_step_from(known: Sequence[Derived]) -> tuple[list[Derived], list[Derived]]:
    """By an operation on two of them, and by a conversion of one."""
    combined = [made for pair in combinations(known, 2) for made in _combined(*pair)]
    return combined, [made for each in known for made in _converted(each)]


def _simplest(fits: Sequence[Derived], size: float) -> Derived:
    return min(fits, key=lambda each: len(each.basis))._replace(size=size)


def _combined(one: Derived, other: Derived) -> Iterator[Derived]:
    """Only a sum or a difference may use a figure of the task twice, as a price and the tax on it do."""
    sizes = [one.size + other.size, abs(one.size - other.size)]
    if one.basis.isdisjoint(other.basis):
        sizes += [one.size * other.size, one.size / other.size, other.size / one.size]
    return (Derived(size, one.basis | other.basis, "one operation", (one.size, other.size)) for size in sizes if size)


def _converted(known: Derived) -> Iterator[Derived]:
    sizes = (size for factor in _CONVERSIONS for size in (known.size * factor, known.size / factor))
    return (Derived(size, known.basis, "conversion", (known.size,)) for size in sizes)


def _rounds_to(exact: float, size: float) -> bool:
    if size.is_integer():
        return abs(exact - size) < min(1, _MOST_ROUNDED_OFF * size)
    return size in (round(exact, 1), round(exact, 2), round(exact, 3))
