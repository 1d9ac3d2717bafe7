"""Read the invented answers in `training/grounding*.txt`, each sound but for the faults that can be swapped in."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from scripts.marked import Example

_MARK = re.compile(r"⟦(?:0\|([^⟧|]*)|([^⟧|]*)\|([CU])\|([^⟧]*))⟧")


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
        return Example([self.title], []).is_held_out


def answers_in(path: Path) -> Iterator[Answer]:
    for entry in re.split(r"(?m)^=== ", path.read_text(encoding="utf-8"))[1:]:
        title, *parts = re.split(r"(?m)^--- (?=source|answer)", entry)
        evidence = [part.partition("\n")[2].strip() for part in parts if part.startswith("source")]
        for part in (part for part in parts if part.startswith("answer / ")):
            task, _, text = part.removeprefix("answer / ").strip().partition("\n")
            marks = list(_MARK.finditer(text))
            faults = [Fault(_written(text, mark), mark[4], mark[3] == "C") for mark in marks if mark[3]]
            yield Answer(title.strip(), evidence, task, _written(text), faults, [mark[1] for mark in marks if mark[1]])


def _written(text: str, fault: re.Match[str] | None = None) -> str:
    def side(mark: re.Match[str]) -> str:
        return mark[4] if fault and mark.span() == fault.span() else mark[1] or mark[2] or ""

    lines = _MARK.sub(side, text).split("\n")
    return "\n".join(re.sub(r"(?<=\S) +(?= |[.,]( |$))", "", line) for line in lines if line.strip() not in ("-", "*"))
