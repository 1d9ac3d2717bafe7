"""From concerns to concepts: by a map, by meaning, or by their words."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from moot.auditing.patterns import hits
from moot.auditing.similar_concerns import group_by_meaning
from moot.text.words import expand_negations, normalise, stem, word_set
from moot.types.protocols import Embedder

_WORD = re.compile(r"[-.]?\d+(?:[.,]\d+)*|[^\s.,;:!?\"'()\-]+")
_EMPTY_WORDS = word_set("a an the is are be may might could")


@dataclass(frozen=True)
class Concepts:
    members: dict[str, tuple[str, ...]]
    method: Literal["map", "meaning", "rules"]
    notes: tuple[str, ...] = ()


def find_concepts(
    by_task: Sequence[Collection[str]], patterns: Mapping[str, str] | None, embedder: Embedder | None
) -> Concepts:
    """`by_task` holds each task's concerns. The embedder is used only when there is no map."""
    concerns = sorted({concern for task in by_task for concern in task})
    if patterns is not None:
        return _by_map(concerns, patterns)
    alike = _by_words(concerns)
    if embedder is None:
        note = "Concerns count as one only when their words are the same, so overlap is understated."
        return Concepts(alike, "rules", (note,) if concerns else ())
    first = {concern: name for name, group in alike.items() for concern in group}
    groups = group_by_meaning([{first[concern] for concern in task} for task in by_task], embedder)
    members = {group[0]: tuple(sorted(concern for name in group for concern in alike[name])) for group in groups}
    note = "A model grouped the concerns by meaning."
    return Concepts(members, "meaning", (note,) if concerns else ())


def _by_words(concerns: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Groups that differ only in case, punctuation, inflection and empty words, each under its first member."""
    groups: dict[str, list[str]] = {}
    for concern in concerns:
        words = _WORD.findall(expand_negations(normalise(concern).lower()))
        # A last word is never empty: "Plan A", "Ships in May".
        kept = [stem(word) for word in words[:-1] if word not in _EMPTY_WORDS] + list(map(stem, words[-1:]))
        groups.setdefault(" ".join(kept) or concern, []).append(concern)
    return {group[0]: tuple(group) for group in groups.values()}


def _by_map(concerns: Sequence[str], patterns: Mapping[str, str]) -> Concepts:
    found: dict[str, list[str]] = {}
    inside = []
    for hit in hits(patterns, concerns):
        found.setdefault(hit.concept, []).append(hit.concern)
        if hit.inside_word:
            inside.append(hit)
    members = {concept: tuple(group) for concept, group in found.items()}
    matched = {concern for group in members.values() for concern in group}
    unmatched = [concern for concern in concerns if concern not in matched]
    for first, group in _by_words(unmatched).items():
        name = f"other: {first}"
        while name in patterns or name in members:
            name += "'"
        members[name] = group
    notes = []
    if unmatched:
        notes.append(
            f"The map has no concept for {len(unmatched):,} of {len(concerns):,} concerns, such as "
            f"{unmatched[0][:80]!r}. Such concerns count as one only when their words are the same."
        )
    if inside:
        notes.append(
            f"The pattern of {inside[0].concept[:60]!r} matches from inside a word in {inside[0].concern[:80]!r}"
            + (f" ({len(inside):,} such matches in all)" if len(inside) > 1 else "")
            + r". If that is not meant, put \b before it."
        )
    return Concepts(members, "map", tuple(notes))
