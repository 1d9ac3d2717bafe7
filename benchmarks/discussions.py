"""How often moot misreads an invented discussion that its adapters were not trained on."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

from benchmarks.figures import estimate, percent, table
from moot.api.engines import local_embedder, local_entailer
from moot.deliberation.camps import Grouper
from moot.deliberation.meanings import Meanings
from moot.deliberation.substance import why_empty
from scripts.discussions import NO_SIDE, Discussion, discussions_in

TRAINING = Path(__file__).parents[1] / "training"
Trial = tuple[str, bool]


def tables(_: Path) -> dict[str, str]:
    found: dict[str, tuple[list[str], list[bool]]] = {}
    for name, trials in (("stances", in_signals), ("follow_ups", in_follow_ups), ("reasons", in_reasons)):
        for discussion in (each for each in discussions_in(TRAINING / f"{name}.txt") if each.is_held_out):
            meanings = Meanings(discussion.question, local_embedder(), local_entailer(None))
            for error, is_made in trials(discussion, meanings):
                questions, made = found.setdefault(error, ([], []))
                questions.append(discussion.question)
                made.append(is_made)
    rows = {
        error: {"%": estimate(percent, questions, made), "Of": f"{len(made):,}"}
        for error, (questions, made) in sorted(found.items())
    }
    return {"discussions": table(rows, "Error")}


def in_signals(discussion: Discussion, meanings: Meanings) -> Iterator[Trial]:
    sides = {text: at for at, camp in enumerate(discussion.camps) for text in camp}
    camps = Grouper(meanings).camps(dict.fromkeys(sides, 1))
    homes = {text: at for at, camp in enumerate(camps) for text in camp}
    for one, other in combinations(sides, 2):
        if sides[one] == sides[other]:
            yield "Camps: two allies are split", homes[one] != homes[other]
        else:
            yield "Camps: two rivals are joined", homes[one] == homes[other]
    yield from (("Sides: a position is called a platitude", bool(why_empty(text, meanings))) for text in sides)
    yield from (("Sides: a platitude passes", not why_empty(text, meanings)) for text in discussion.posts[NO_SIDE])


def in_follow_ups(discussion: Discussion, meanings: Meanings) -> Iterator[Trial]:
    posts = discussion.posts
    [signal], [objection] = posts["signal"], posts["objection"]
    yield from (("Retractions: one is missed", not meanings.retracts(signal, text)) for text in posts["retracts"])
    yield from (("Retractions: another post is taken for one", meanings.retracts(signal, t)) for t in posts["keeps"])
    yield from (("Answers: one is missed", not meanings.answers(objection, text)) for text in posts["answers"])
    yield from (("Answers: another post is taken for one", meanings.answers(objection, t)) for t in posts["leaves"])


def in_reasons(discussion: Discussion, meanings: Meanings) -> Iterator[Trial]:
    yield from (("Reasons: one is missed", not meanings.is_a_reason(text)) for text in discussion.posts["reason"])
    yield from (("Reasons: deference is taken for one", meanings.is_a_reason(t)) for t in discussion.posts["deference"])
