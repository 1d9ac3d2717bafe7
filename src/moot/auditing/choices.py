"""Audit choices and concerns: how far each condition's agents agree, overlap, and add to one another."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moot.auditing.choice_design import choice_key, design_of
from moot.auditing.choice_findings import finding, notes, one_opinion
from moot.auditing.choice_intervals import interval, leaves_out_zero, resampled_means
from moot.auditing.concepts import find_concepts
from moot.types.choice_audit import (
    ChoiceAudit,
    ConditionAudit,
    ConditionDifference,
    ConditionIntervals,
    OverallAudit,
    TaskAudit,
)
from moot.types.choice_study import ChoiceRow, ChoiceStudy
from moot.types.protocols import Embedder

_FIGURES = ("choiceAgreement", "concernOverlap", "meanUnionSize")
_SHARE = (0.0, 1.0)


class _Measured(NamedTuple):
    audit: ConditionAudit
    figures: tuple[float | None, ...]
    resampled: NDArray[np.float64]
    """A row a resample, and a column for each of `_FIGURES`."""


class _Holdings:
    """Which concepts each answer holds."""

    def __init__(self, members: Mapping[str, Sequence[str]]) -> None:
        self._concepts_of: dict[str, list[str]] = {}
        for concept, concerns in members.items():
            for concern in concerns:
                self._concepts_of.setdefault(concern, []).append(concept)

    def __call__(self, row: ChoiceRow) -> set[str]:
        return {concept for concern in row.concerns or () for concept in self._concepts_of[concern]}


def audit_choices(
    study: ChoiceStudy, *, patterns: Mapping[str, str] | None = None, embedder: Embedder | None = None
) -> ChoiceAudit:
    """Concerns are grouped by `patterns` if given, else by the `embedder`, else by their words."""
    design = design_of(study)
    concerns = [{concern for row in rows for concern in row.concerns or ()} for rows in design.by_task.values()]
    concepts = find_concepts(concerns, patterns, embedder)
    held = _Holdings(concepts.members)
    # Sorted, so that the order of the rows does not change the resamples.
    tasks = sorted(design.by_task)
    measured = {
        condition: _measure(
            study.condition_names.get(condition, condition), [cells[task] for task in tasks], held, design.chance
        )
        for condition, cells in design.cells.items()
    }
    conditions = {condition: found.audit for condition, found in measured.items()}
    differences = tuple(_differences(measured, len(tasks)))
    pooled = np.array([_agreement(design.by_task[task]) for task in tasks])
    pairs = [(comb(found.agents, 2), found.choice_agreement or 0) for found in conditions.values()]
    pairs_within = sum(count for count, _ in pairs)
    return ChoiceAudit(
        finding=finding(conditions, differences, len(tasks)),
        one_opinion=one_opinion(conditions, len(tasks)),
        notes=(*notes(conditions, differences, design), *concepts.notes),
        run=study.run,
        per_condition=conditions,
        per_task={task: _task_audit(rows, held) for task, rows in design.by_task.items()},
        overall=OverallAudit(
            choice_agreement=pooled.mean(),
            random_reference=design.chance,
            answers=len(study.rows),
            choice_agreement_interval=interval(resampled_means(pooled), len(tasks), _SHARE),
            within_condition_agreement=sum(n * share for n, share in pairs) / pairs_within if pairs_within else None,
        ),
        concepts=concepts.members,
        differences=differences,
        grouped_by=concepts.method,
        patterns=dict(patterns or {}),
    )


def marginal_table(agents: int) -> NDArray[np.float64]:
    """Row m, column k - 1: the chance that a concept held by m of n agents is first raised by the kth asked.

    That is (m/n) C(n-m, k-1) / C(n-1, k-1). Held by 2 of 3, it gives 2/3, 1/3 and 0.
    """
    holders, asked = np.arange(agents + 1)[:, None], np.arange(agents - 1)
    missed = np.cumprod(np.maximum(agents - holders - asked, 0) / (agents - 1 - asked), axis=1)
    return np.asarray(holders / agents * np.hstack([np.ones((agents + 1, 1)), missed]))


def _measure(name: str, cells: list[list[ChoiceRow]], held: _Holdings, chance: float | None) -> _Measured:
    agents, tasks = len(cells[0]), len(cells)
    table = marginal_table(agents)
    values = np.array([[_agreement(rows), *_coverage(list(map(held, rows)), table)] for rows in cells])
    means, resampled = values.mean(axis=0).tolist(), resampled_means(values)
    agreement = means[0] if agents > 1 else None
    overlap = means[1] if agents > 1 and means[2] else None
    audit = ConditionAudit(
        name=name,
        agents=agents,
        choice_agreement=agreement,
        chance_agreement=chance,
        concern_overlap=overlap,
        mean_union_size=means[2],
        marginal_concerns_by_position=tuple(means[3:]),
        intervals=ConditionIntervals(
            choice_agreement=None if agreement is None else interval(resampled[:, 0], tasks, _SHARE),
            concern_overlap=None if overlap is None else interval(resampled[:, 1], tasks, _SHARE),
            mean_union_size=interval(resampled[:, 2], tasks),
            marginal_concerns_by_position=tuple(interval(column, tasks) for column in resampled.T[3:]),
        ),
    )
    return _Measured(audit, (agreement, overlap, means[2]), resampled[:, :3].copy())


def _agreement(rows: Sequence[ChoiceRow]) -> float:
    counts = Counter(choice_key(row.choice) for row in rows)
    return sum(comb(count, 2) for count in counts.values()) / max(comb(len(rows), 2), 1)


def _coverage(sets: list[set[str]], table: NDArray[np.float64]) -> list[float]:
    """Mean Jaccard over pairs (0 for two empty sets), the size of the union, and what each position adds."""
    holders = Counter(concept for concepts in sets for concept in concepts)
    column = {concept: at for at, concept in enumerate(name for name, count in holders.items() if count > 1)}
    holds = np.zeros((len(sets), len(column)), dtype=np.float32)
    for row, concepts in zip(holds, sets, strict=True):
        row[[column[concept] for concept in concepts if concept in column]] = 1
    both, sizes = holds @ holds.T, np.array([len(concepts) for concepts in sets], dtype=float)
    jaccard = np.triu(both / np.maximum(sizes[:, None] + sizes - both, 1), 1)
    added = np.bincount(np.array(list(holders.values()), dtype=int), minlength=len(table)) @ table
    return [jaccard.sum() / max(comb(len(sets), 2), 1), len(holders), *added]


def _task_audit(rows: list[ChoiceRow], held: _Holdings) -> TaskAudit:
    spelling: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for choice, count in Counter(row.choice for row in rows).most_common():
        counts[spelling.setdefault(choice_key(choice), choice)] += count
    holders: dict[str, list[str]] = {}
    for row in rows:
        for concept in held(row):
            holders.setdefault(concept, []).append(row.agent)
    ranked = sorted(holders, key=lambda concept: (-len(holders[concept]), concept))
    return TaskAudit(
        counts=dict(counts.most_common()),
        agreement=_agreement(rows),
        union=len(holders),
        most_shared=tuple(concept for concept in ranked[:3] if len(holders[concept]) > 1),
        raised_by={concept: tuple(sorted(set(holders[concept]))) for concept in ranked},
    )


def _differences(measured: Mapping[str, _Measured], tasks: int) -> Iterator[ConditionDifference]:
    for (first, one), (second, other) in combinations(measured.items(), 2):
        for at, (figure, ours, theirs) in enumerate(zip(_FIGURES, one.figures, other.figures, strict=True)):
            if ours is not None and theirs is not None:
                gaps = one.resampled[:, at] - other.resampled[:, at]
                yield ConditionDifference(
                    first=first,
                    second=second,
                    figure=figure,
                    value=ours - theirs,
                    interval=interval(gaps, tasks),
                    clear=leaves_out_zero(gaps, tasks),
                )
