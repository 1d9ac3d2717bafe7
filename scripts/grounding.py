"""Read the invented answers in `training/grounding*.txt`, each sound but for the faults that can be swapped in."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from scripts.marked import entries_in, is_held_out

_MARK = re.compile(r"⟦(?:0\|(?P<courtesy>[^⟧|]*)|(?P<sound>[^⟧|]*)\|(?P<sort>[CU])\|(?P<fault>[^⟧]*))⟧")


class Fault(NamedTuple):
    output: str
    words: str
    is_contradicted: bool


class Answer(NamedTuple):
    title: str
    evidence: list[str]
    task: str
    sound: str
    faults: list[Fault]
    courtesies: list[str]

    @property
    def is_held_out(self) -> bool:
        return is_held_out(self.title)


def answers_in(path: Path) -> Iterator[Answer]:
    for entry in entries_in(path):
        title, *parts = re.split(r"(?m)^--- (?=source|answer)", entry)
        evidence = [part.partition("\n")[2].strip() for part in parts if part.startswith("source")]
        for part in (part for part in parts if part.startswith("answer / ")):
            task, _, text = part.removeprefix("answer / ").strip().partition("\n")
            marks = list(_MARK.finditer(text))
            faults = [Fault(_written(text, mark), mark["fault"], mark["sort"] == "C") for mark in marks if mark["sort"]]
            courtesies = [mark["courtesy"] for mark in marks if mark["courtesy"]]
            yield Answer(title.strip(), evidence, task, _written(text), faults, courtesies)


def _written(text: str, fault: re.Match[str] | None = None) -> str:
    """The answer without its marks: sound, or with one fault swapped in."""

    def side(mark: re.Match[str]) -> str:
        return mark["fault"] if fault and mark.span() == fault.span() else mark["courtesy"] or mark["sound"] or ""

    lines = _MARK.sub(side, text).split("\n")
    return "\n".join(re.sub(r"(?<=\S) +(?= |[.,]( |$))", "", line) for line in lines if line.strip() not in ("-", "*"))
