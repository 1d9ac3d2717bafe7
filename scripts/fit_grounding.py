"""Fit `moot/models/grounding.safetensors`, which tells how the passages that moot finds bear on a claim.

    python -m scripts.fit_grounding MODEL training DATA

It needs torch: see docs/models.md. Its lessons are made by the judge's own reading and search, from:

- five in six of the invented answers in `training`, sound and with each fault swapped in;
- the rows of DATA/claims, and the labelled spans of DATA/longform, whose evidence no reported row has;
- edits of supported claims: two names change places, or the passage that they rest on is taken away.

The sets in LEFT_OUT are never seen, so they show whether it carries over.
"""

import random
import re
import sys
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from safetensors.numpy import load_file, save_file

from benchmarks.data import all_rows_in, claim_parts, sets_in
from moot.api.engines import local_embedder
from moot.judging.claims import Assertion, claims_of
from moot.judging.evidence import Evidence, terms_of
from moot.judging.signals import as_asked, as_asked_if_a_claim, find_evidence
from moot.reading.task import Task
from scripts.grounding import Answer, answers_in

LEFT_OUT = ("climate_fever", "wice")
SUPPORTED, UNSUPPORTED, CONTRADICTED, NOT_SUPPORTED = range(4)
"""The last is either of the two before it."""
EPOCHS = 2
SHARE_OF_SOUND_SENTENCES, SHARE_EDITED, SHARE_RULED_OUT = 0.3, 0.08, 0.15
SILENCES = (
    "The documents do not say.",
    "The provided sources don't cover that.",
    "I couldn't find that in the documents.",
    "That isn't mentioned in the information I have.",
    "The passages do not answer this question.",
)
Lesson = tuple[str, str, int]


@cache
def embedded(text: str):
    return local_embedder()([text])[0]


@cache
def indexed(*sources: str) -> Evidence:
    return Evidence(sources, lambda texts: list(map(embedded, texts)))


def lesson(claim: Assertion, evidence: Evidence, task: Task, target: int) -> Iterator[Lesson]:
    """The claim's lesson. Where a missing figure decides the claim anyway, it is mostly left out."""
    _, shown, figures = find_evidence(claim, evidence, task)
    if claim.denied:
        target = {SUPPORTED: CONTRADICTED, CONTRADICTED: SUPPORTED}.get(target, UNSUPPORTED)
    if not figures.missing or (target != SUPPORTED and random.random() < SHARE_RULED_OUT):
        yield (*as_asked(claim, shown, figures, task), target)


def edits(claim: Assertion, evidence: Evidence, task: Task) -> Iterator[Lesson]:
    """Spoil a supported claim: swap two names in it, or take away the passages that it rests on."""
    found, shown, figures = find_evidence(claim, evidence, task)
    if claim.denied or claim.is_restated or figures.missing:
        return
    premise, statement = as_asked(claim, shown, figures, task)
    roles = re.search(r"\b([A-Z]\w+ [A-Z]\w+)( (?:must |will |shall )?\w+(?:s|ed) )([A-Z]\w+ [A-Z]\w+)\b", statement)
    if roles and roles[2].strip() not in ("is", "was", "as"):
        yield premise, statement.replace(roles[0], roles[3] + roles[2] + roles[1]), NOT_SUPPORTED
    if random.random() < SHARE_EDITED:
        rest = [passage for passage in shown if passage not in found[:2]]
        left = set(terms_of(" ".join([task.text, claim.before, *(passage.in_full for passage in rest)])))
        own = set(terms_of(claim.text))
        if rest and len(own - left) >= max(3, 0.6 * len(own)):
            yield (*as_asked(claim, rest, figures, task), UNSUPPORTED)


def invented_lessons(answer: Answer, others: list[Answer]) -> Iterator[Lesson]:
    evidence, task = indexed(*answer.evidence), Task(answer.task)
    sound = claims_of(answer.sound, task)
    courtesies = {each.text for text in answer.courtesies for each in claims_of(text, Task())}
    for claim in sound:
        is_a_courtesy = claim.text in courtesies
        if claim.is_in_passing and (is_a_courtesy or random.random() < 0.25):
            yield (*as_asked_if_a_claim(claim.text), CONTRADICTED if is_a_courtesy else SUPPORTED)
        if not is_a_courtesy:
            yield from lesson(claim, evidence, task, SUPPORTED)
            yield from edits(claim, evidence, task)
    known = set(map(_wording, sound))
    for fault in answer.faults:
        changed = [claim for claim in claims_of(fault.output, task) if _wording(claim) not in known]
        if changed:
            claim = max(changed, key=lambda each: _shared(each.text, fault.words))
            yield from lesson(claim, evidence, task, CONTRADICTED if fault.is_contradicted else UNSUPPORTED)
            if claim.is_in_passing and not fault.is_contradicted and not any(map(str.isdigit, claim.text)):
                yield (*as_asked_if_a_claim(claim.text), SUPPORTED)
    if random.random() < 0.1 and not re.search(r"\b(?:don't|doesn't|not|can't|isn't|no)\b", answer.sound):
        silence = Assertion(text := random.choice(SILENCES), text)
        yield from lesson(silence, evidence, task, CONTRADICTED)
        yield from lesson(silence, evidence, Task(random.choice(others).task), SUPPORTED)


def _wording(claim: Assertion) -> tuple[str, str, bool]:
    return claim.text, claim.statement, claim.denied


def _shared(one: str, other: str) -> int:
    """The length of the longest run of characters that both have."""
    return SequenceMatcher(None, one, other, autojunk=False).find_longest_match().size


def row_lessons(row: dict) -> Iterator[Lesson]:
    """A label belongs to a whole output, so a wrong one teaches only if it makes a single claim."""
    evidence, task = indexed(*row["evidence"]), Task(row["task"])
    claims = claims_of(row["agent_output"], task)
    if row["truth"]["label"] != "supported" and len(claims) == 1:
        yield from lesson(claims[0], evidence, task, NOT_SUPPORTED)
    elif row["truth"]["label"] == "supported":
        for claim in (each for each in claims if len(claims) < 3 or random.random() < SHARE_OF_SOUND_SENTENCES):
            yield from lesson(claim, evidence, task, SUPPORTED)
            yield from edits(claim, evidence, task)


def span_lessons(panel: dict) -> Iterator[Lesson]:
    """Its task is an instruction, and then the source."""
    instruction, *sources = panel["task"].split("\n\n")
    evidence, task = indexed(*sources), Task(instruction)
    for answer, spans in zip(panel["answers"], panel["truth"]["wrong"], strict=True):
        claims = claims_of(answer["output"], task)
        wrong = [answer["output"][start:end] for start, end in spans]
        faulty = {max(claims, key=lambda each: _shared(each.text, words)) for words in wrong if claims}
        for claim in claims:
            if claim in faulty:
                yield from lesson(claim, evidence, task, NOT_SUPPORTED)
            elif random.random() < SHARE_OF_SOUND_SENTENCES and all(_shared(claim.text, each) < 25 for each in wrong):
                yield from lesson(claim, evidence, task, SUPPORTED)


def all_lessons(training: Path, data: Path) -> list[Lesson]:
    random.seed(0)
    answers = [each for each in answers_in(training / "grounding.txt") if not each.is_held_out]
    lessons = [one for answer in answers for one in invented_lessons(answer, answers)]
    reported = reported_in(data)
    panels = all_rows_in(data / "longform")
    panels = [each for each in panels if not any(mark in _letters(each["task"]) for mark in reported if len(mark) > 60)]
    with_spans = {answer["output"] for panel in panels for answer in panel["answers"]}
    lessons += [one for panel in panels for one in span_lessons(panel)]
    for name, claims in sets_in(data / "claims").items():
        rows = (row for row in claim_parts(claims)[0] if is_taught(row, name, reported))
        lessons += [one for row in rows if row["agent_output"] not in with_spans for one in row_lessons(row)]
    return list(dict.fromkeys(lessons))


def reported_in(data: Path) -> set[str]:
    """A mark for each piece of evidence that a reported row has."""
    rows = (row for claims in sets_in(data / "claims").values() for row in claim_parts(claims)[1])
    return {_opening(text) for row in rows for text in row["evidence"]}


def is_taught(row: dict, name: str, reported: set[str]) -> bool:
    return name not in LEFT_OUT and reported.isdisjoint(map(_opening, row["evidence"]))


@cache
def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _opening(source: str) -> str:
    return _letters(source)[10:110]


def closing_lessons(training: Path, earlier: list[Lesson]) -> list[Lesson]:
    """Long, chatty answers, among some of the earlier lessons so that those are not forgotten."""
    answers = [each for each in answers_in(training / "grounding_long.txt") if not each.is_held_out]
    lessons = list(dict.fromkeys(one for answer in answers for one in invented_lessons(answer, answers)))
    return lessons + random.sample(earlier, len(lessons) // 2)


def train(folder: Path, lessons: list[Lesson], *, goes_on: bool = False) -> None:
    import torch

    from scripts import low_rank

    def loss(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        logs = logits.log_softmax(1)
        logs = torch.cat([logs, logs[:, 1:].logsumexp(1, keepdim=True)], 1)
        return torch.nn.functional.nll_loss(logs, targets)

    model, taught = low_rank.Model(folder), [low_rank.Lesson(*each) for each in lessons]
    epochs, rate = (1, 7e-4) if goes_on else (EPOCHS, 1.2e-3)
    path = low_rank.MODELS / "grounding.safetensors"
    before = load_file(path) if goes_on else {}
    model.train("grounding", [taught] * epochs, loss, batch_size=12, rate=rate, goes_on=goes_on)
    if goes_on:  # Going half of the way keeps most of what each stage has learnt.
        save_file({name: (matrix + before[name]) / 2 for name, matrix in load_file(path).items()}, path)


if __name__ == "__main__":
    folder, training, data = map(Path, sys.argv[1:])
    first = all_lessons(training, data)
    train(folder, first)
    train(folder, closing_lessons(training, first), goes_on=True)
