"""What speaks for or against a figure being the result of its calculation."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from moot.kinds.values.figure_choice import clause_around, figure_in, is_aside, stands_in
from moot.kinds.values.working.derivation import Derived
from moot.kinds.values.working.mentions import Mention, tokens_of
from moot.reading.logit import WORD, bucket
from moot.reading.reply import Reply
from moot.reading.sentences import Sentence
from moot.reading.task import Task
from moot.text import units
from moot.text.value import AMOUNTS, Value
from moot.text.words import sentences_of, stem, words_of

_SUPPOSES = re.compile(r"(?i)\b(?:if|unless|otherwise|instead|without)\b")
_MIGHT = re.compile(r"\b(?:would|could|might)\b|'d\b")
_COUNTED = re.compile(r"(?i)\b(?:how many|how much|number of|in)((?: [\w-]+){1,3})")
_TIME = ("ms", "s", "min", "h", "day", "week", "month", "year", "business days")
_SAME_ROOT = 4
"""Letters by which "yearly" is taken for "year"."""


def features_of(
    mentions: Sequence[Mention], derived: Mapping[float, Derived], reply: Reply, task: Task
) -> list[set[str]]:
    sentences, question = reply.sentences, _question_of(task)
    new = [each for each in mentions if each.is_new]
    times_said = Counter(each.size for each in mentions)
    sentence_chances = {candidate.at: candidate.chance for candidate in reply.positions.ranked}
    singled_out = {at: _singled_out(sentences[at], task) for at in {each.at for each in mentions}}
    fits = [_fit_of_unit(each, question, task) for each in mentions]
    echoes = [_count_asked_words(each, sentences[each.at], question, task) for each in mentions]
    asked_words = {stem(word) for word in words_of(question) if word.isalpha()}
    rows = []
    for at, (mention, fit, echo) in enumerate(zip(mentions, fits, echoes, strict=True)):
        place = _place_among(mention, new)
        place_here = _place_among(mention, [each for each in new if each.at == mention.at])
        standing, sort = _standing(mention, derived), _sort_of(mention.figure.value)
        row = {
            standing,
            f"{place} of the reply, {standing}",
            f"{place} of the reply, for a sum {task.sets_a_sum}",
            f"{place_here} of a sentence {_place_among(mention.at, range(len(sentences)))}",
            f"sentence's chance {bucket(sentence_chances[mention.at], 0.02, 0.1, 0.3, 0.6, 0.9)}",
            f"singled out {mention.figure.value == singled_out[mention.at]}",
            f"said {bucket(times_said[mention.size], 1, 2)}, new {mention.is_new}",
            f"unit's fit {fit}, best {max(fits)}",
            f"asked words {bucket(echo, 0, 1, 2)}, most {echo == max(echoes)}",
            *(f"{WORD}asks {word}, {sort}" for word in asked_words),
            *_of_derivation(mention, derived),
            *_of_the_others(mention, mentions[:at], mentions[at + 1 :]),
            *_of_form(mention, sentences[mention.at]),
            *_of_words(mention, sentences),
        }
        rows.append(row)
    return rows


def _question_of(task: Task) -> str:
    """A word problem with no question mark ends on its request."""
    return task.question if "?" in task.text else " ".join(sentences_of(task.text[-400:])[-1:])


def _singled_out(sentence: Sentence, task: Task) -> Value | None:
    _, stated = figure_in(sentence.text, sentence.bold, task, AMOUNTS)
    return stated.value if stated else None


def _place_among(one: object, all_of_them: Sequence[object]) -> str:
    if one not in all_of_them:
        return "given"
    if len(all_of_them) == 1:
        return "only"
    return "first" if one == all_of_them[0] else "last" if one == all_of_them[-1] else "middle"


def _sort_of(value: Value) -> str:
    unit = value.unit.partition("/")[0]
    if unit in units.CURRENCY_CODES:
        return "money"
    return "time" if unit in _TIME else {"%": "share", "": "count"}.get(unit, "measure")


def _fit_of_unit(mention: Mention, question: str, task: Task) -> int:
    """2 where the question asks for its unit or for what it counts, and 1 where the question only names that."""
    figure = mention.figure
    written = task.content_of(f"{mention.text[figure.start : figure.end]} {figure.value.noun}")
    own = {word for word in written.union(mention.after[:1]) if word.isalpha()}
    for level, text in ((2, " ".join(_COUNTED.findall(question))), (1, question)):
        if figure.value.unit in map(units.unit_symbol, text.split()) or own & task.content_of(text):
            return level
    return 0


def _count_asked_words(mention: Mention, sentence: Sentence, question: str, task: Task) -> int:
    """How many of the question's words stand in its clause or its label."""
    near = task.content_of(f"{sentence.label} {clause_around(mention.figure, mention.text)}")
    roots = {word[:_SAME_ROOT] for word in near if word.isalpha()}
    return sum(word[:_SAME_ROOT] in roots for word in task.content_of(question))


def _standing(mention: Mention, derived: Mapping[float, Derived]) -> str:
    if not mention.is_new:
        return "in the task"
    if (own := derived.get(mention.size)) is None:
        return "not derived"
    if any(own.basis < each.basis for each in derived.values()):
        return "a step"
    return "rests on most" if len(own.basis) == max(len(each.basis) for each in derived.values()) else "a side line"


def _of_derivation(mention: Mention, derived: Mapping[float, Derived]) -> Iterator[str]:
    if not mention.is_new or (own := derived.get(mention.size)) is None:
        return
    yield f"by {own.way}"
    yield f"rests on {bucket(len(own.basis), 1, 2, 3)}"
    uses = [each for each in derived.values() if mention.size in each.operands]
    yield f"used {bool(uses)}, builds on another {any(size in derived for size in own.operands)}"
    yield from (f"used in {each.way}, adding {each.basis != own.basis}" for each in uses)


def _of_the_others(mention: Mention, earlier: Sequence[Mention], later: Sequence[Mention]) -> Iterator[str]:
    sort = _sort_of(mention.figure.value)
    for side, others in (("earlier", earlier), ("later", later)):
        new = [each for each in others if each.is_new and each.size != mention.size]
        yield f"new {side} {bucket(len(new), 0, 1, 2, 4)}"
        yield f"of its sort {side} {bucket(sum(_sort_of(each.figure.value) == sort for each in new), 0, 1)}"
        yield f"equations {side} {any(each.follows_equals for each in new)}, own {mention.follows_equals}"
        yield f"own mood {_mood(mention)}, another {side} {sorted({_mood(each) for each in new})}"
        yield f"an operand {side} {any(each.is_an_operand for each in others if each.size == mention.size)}"
        for nearest in new[:2] if side == "later" else new[-1:]:
            yield from (f"{WORD}{side} one after {word}" for word in nearest.before[-2:])


def _mood(mention: Mention) -> str:
    return "might" if _MIGHT.search(mention.text, 0, mention.figure.start) else "is"


def _of_form(mention: Mention, sentence: Sentence) -> Iterator[str]:
    figure, text, opens = mention.figure, mention.text, mention.at == 0
    is_bold = any(stands_in(figure, span, text) for span in sentence.bold)
    yield f"{sentence.place}, bold {is_bold}, labelled {bool(sentence.label)}"
    yield f"opening {opens}, words before {bucket(len(mention.before), 0, 1, 3, 6, 12)}"
    yield f"opening {opens}, words after {bucket(len(mention.after), 1, 2, 4, 8)}"
    flags = {
        "bold": is_bold,
        "aside": is_aside(figure, text),
        "bound": bool(figure.value.qualifier),
        "in words": not any(map(str.isdigit, text[figure.start : figure.end])),
        "operand": mention.is_an_operand,
        "before an equation": "=" in mention.after,
        "opening with an equation": opens and "=" in text,
        "supposed": bool(_SUPPOSES.search(text, 0, figure.start)),
        "before a supposition": bool(_SUPPOSES.search(text, figure.end)),
    }
    yield from (name for name, holds in flags.items() if holds)


def _of_words(mention: Mention, sentences: Sequence[Sentence]) -> Iterator[str]:
    before, after = ["^", *mention.before], [*mention.after, "$"]
    for length in (1, 2, 3):
        yield f"{WORD}after {' '.join(before[-length:])}"
        yield f"{WORD}before {' '.join(after[:length])}"
    yield f"{WORD}opens {' '.join(before[1:2])}"
    yield from (f"{WORD}soon after {word}" for word in before[-6:])
    yield from (f"{WORD}soon before {word}" for word in after[:5])
    yield from (f"{WORD}with {word}" for word in (*before[-30:], *after[:30]) if word.isalpha())
    for following in sentences[mention.at + 1 : mention.at + 2]:
        opening = tokens_of(following.text[:60])
        yield f"{sentences[mention.at].place} before {following.place}"
        yield from (f"{WORD}next opens {' '.join(opening[:length])}" for length in (1, 2))
