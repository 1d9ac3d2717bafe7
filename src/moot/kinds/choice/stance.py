"""Which option a piece of prose comes down on, as against those it only mentions, rejects or makes conditional."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from moot.reading.options import Option
from moot.reading.reservations import is_conditional, is_small
from moot.reading.task import Task
from moot.text.words import expand_negations, lower_in_place, sentences_of, stem, word_set, words_of

_MARK = "\ue000"
_MENTION = re.compile(rf"{_MARK}(\d+){_MARK}")
_LABEL = re.compile(
    r"(?=[(A-Zoc])(?:\(([A-Z])\)|\b(?i:option|choice) (?:is (?=[a-j]\b[.,]))?\(?([A-Za-z]|\d+)\b\)?|"
    r"(?<![A-Za-z\d_'°\\^/-])([A-Z])(?![a-zA-Zà-ÿ\d_'=^(/+#-]| ?=))"
)
_CANDIDATE = re.compile(r"\b(?i:assistant|response|answer|candidate|reply|summary|query) [AB]\b")
_BY_PLACE = re.compile(r"\bthe (first|second) (?:one|option|response|reply|answer|assistant|summary|version)\b")
_GO = word_set("approve accept pass ship merge allow yes true go proceed lgtm valid safe deploy release publish")
_STOP = word_set(
    "block reject fail hold deny no false stop veto invalid unsafe decline request_changes changes_requested no_go"
)
GO_STEMS, STOP_STEMS = (frozenset(map(stem, words)) for words in (_GO, _STOP))
_GO_PHRASES = (
    r"lgtm|looks (?:good|fine)(?: to me)?|approved?|approving|"
    r"(?:good|ready|safe|ok|okay|fine) to (?:merge|ship|go|deploy)"
)
_STOP_PHRASES = (
    r"request(?:ing)?[ _]changes|changes[ _]requested|not_approved|do_not_merge|needs_work|"
    r"reject(?:ed|ing)?|block(?:ed|ing)?"
)
_GO_VERBS = r"(?<=not )(?:be )?(?:merged?|ship(?:ped)?|deploy(?:ed)?|accept(?:ed)?)"
_CLAUSE_BREAK = re.compile(
    r"[,;:]\s|\s[-—]+\s|—|\s(?=(?:but|so|because|since|although|though|whereas|while|and (?:i|we|it))\s)"
)
_CONTRAST = re.compile(r"\b(?:but|however|except|although|though|apart from|aside from)\b")
_UNSURE = re.compile(
    r"\b(?:would have|leaned|tempt\w+|initially|at first|whether|might|maybe|perhaps|either|almost(?! certain))\b|\?"
)
_REJECTED_BEFORE = re.compile(
    r"\b(?:than|over|far from|unlike|instead of|compared (?:to|with)|out|eliminate|beats|outperforms)\W*$"
)
_REJECTED_AFTER = re.compile(
    r"^\W*(?:is|are|seems|would be) (?:\w+ly )?(?:not|wrong|incorrect|worse|false|out|less|weaker)\b"
)
_CHOSEN_AFTER = re.compile(
    r"^\W*(?:(?:is|seems|would be|as|appears to be) (?:\w+ly |the |a |my |still |much |far |overall )*"
    r"(?:better|best|correct|right|answer|winner|preferred|preferable|superior|choice|closest|true)\b|wins\b|it is\b|"
    r"(?:best|better) \w+s\b)"
)
_CHOSEN_BEFORE = re.compile(
    r"\b(?:i|we)\b(?: \S+){0,3} (?:pick|choose|chose|select|vote|vote for|vote to|go with|recommend|prefer|say)\W*$|"
    r"\b(?:that leaves|(?:you should )(?:pick|choose))\W*$|"
    r"\b(?:answer|option|choice|best|better|correct|closest|winner)\b[^;]{0,160}\b(?:is|would be)\W*(?:option\W*)?$|"
    r"\b(?:corresponds? to|matches|closest to|which is)\W*(?:option|choice|answer)?\W*$"
)
_OBJECT = re.compile(
    r"^[^\w]*$|^\W*(?:it|this|that|now|for now|until|unless|as is|as it|with|from me|to me|here|then|anyway|overall|"
    r"off|due|given|on (?:the )?grounds|the (?:\w+ )?(?:change|pr|patch|merge|release|claim|request|diff|commit)s?)\b"
)
_FRAMING = frozenset(
    map(
        stem,
        word_set(
            """ll d m ve re let us say think believe vote recommend suggest pick choose select go going happy glad
            ready safe good fine ok okay clearly definitely strongly fully hereby overall finally final ultimately now
            still until need better best right correct answer option choice verdict decision call mark give yes no
            well please change pr patch code diff commit reason summary short balance conclusion sadly unfortunately
            really recommendation assessment review result status outcome simply inclined able conscience"""
        ),
    )
)


class Stance(NamedTuple):
    option: Option
    decisive: bool
    negated: bool
    conditional: bool


def verdict_stem(verdict: object) -> str:
    """The form in which `GO_STEMS` and `STOP_STEMS` hold a verdict such as "Request changes"."""
    return stem("_".join(words_of(str(verdict))))


@lru_cache(maxsize=64)
def polar_options(options: tuple[Option, ...]) -> tuple[Option | None, Option | None]:
    """The option that lets something through and the one that stops it, where the options are of that sort."""
    names = [verdict_stem(option.text) if len(option.text) < 40 else "" for option in options]

    def only(stems: frozenset[str]) -> Option | None:
        found = [option for option, name in zip(options, names, strict=True) if name in stems]
        return found[0] if len(found) == 1 else None

    return only(GO_STEMS), only(STOP_STEMS)


def stances(text: str, task: Task) -> Iterator[Stance]:
    """Each mention of an option, in order."""
    for sentence in sentences_of(_mark_mentions(expand_negations(text), task.options)):
        if _MARK not in sentence:
            continue
        sentence = sentence.lower()
        for clause in filter(_MENTION.search, _CLAUSE_BREAK.split(sentence)):
            # A semicolon ends a condition: "I would approve once it is fixed; until then I block."
            # So does the colon after "Approve, with a thought for later".
            parts = re.split(r"[;:]" if is_small(sentence.partition(":")[0]) else ";", sentence)
            conditional = is_conditional(next((part for part in parts if clause in part), sentence))
            hedged = bool(_UNSURE.search(clause) or re.search(rf"{_MARK}\W*(?:or|and|/)\W*{_MARK}", clause))
            # "Style: approve" is a verdict on one aspect.
            aspect = re.search(r"^([a-z ]{1,30}): $", sentence.partition(clause)[0])
            partial = bool(aspect and polar_options(task.options)[0] and not _is_about_the_task(aspect[1], task))
            contrasted = bool(_CONTRAST.search(sentence.partition(clause)[2]))
            for mention in list(_MENTION.finditer(clause))[:20]:
                before, after = clause[: mention.start()], clause[mention.end() :]
                rejected = bool(_REJECTED_BEFORE.search(before) or _REJECTED_AFTER.search(after))
                negated = rejected or bool(task.language.negations.intersection(words_of(before)[-7:]))
                decisive = not (hedged or rejected or partial) and _is_verdict(before, after, task, contrasted)
                if not hedged:
                    withheld = contrasted and not is_small(sentence)
                    yield Stance(task.options[int(mention[1])], decisive, negated, conditional or withheld)


def _is_verdict(before: str, after: str, task: Task, contrasted: bool) -> bool:
    if _CHOSEN_AFTER.search(after) or _CHOSEN_BEFORE.search(before):
        return True
    compared = re.match(r" (?:is|are|was) (?:the )?(\w+e(?:r|st))\b", after)
    if compared and compared[1] in words_of(task.text):
        return True
    speaks_for_self = not {"i", "we"}.isdisjoint(words_of(before))
    ends_there = not words_of(after)
    if polar_options(task.options)[0]:  # Such options are verbs, which take an object.
        ends_there = bool(_OBJECT.search(after)) or is_conditional(after) or _names_the_subject(after, task)
        speaks_for_self = speaks_for_self and not re.match(r" (?:of|on|an?)\b", after)
        ends_there = ends_there or after.startswith((f" and {_MARK}", " and merge"))
    return _is_about_the_task(before, task) and (speaks_for_self or (ends_there and not contrasted))


def _is_about_the_task(subject: str, task: Task) -> bool:
    return all(
        word in task.language.function_words or stem(word) in _FRAMING or stem(word) in task.stems
        for word in words_of(subject)
    )


def _names_the_subject(after: str, task: Task) -> bool:
    words = words_of(after)
    return words[0] in ("the", "your") and len(words) <= 4 and set(map(stem, words[1:])) <= task.stems


def _mark_mentions(text: str, options: tuple[Option, ...]) -> str:
    """Replace each mention with a numbered mark, so that an option's own commas and words do not confuse the rest."""
    text = text.replace(_MARK, "")
    lower = lower_in_place(text)
    spans: list[tuple[int, int, int]] = []
    by_label = {option.label: index for index, option in enumerate(options) if option.label}
    if by_label:
        for match in _LABEL.finditer(text):
            is_word = match[3] in ("A", "I") and re.match(
                r" (?!is\b|or\b|and\b)[a-z]", text[match.end() : match.end() + 6]
            )
            if (label := match[match.lastindex or 0].upper()) in by_label and not is_word:
                spans.append((*match.span(), by_label[label]))
    # Where a reply goes by the labels of what it judges, the text of a candidate is only being quoted.
    for index, option in enumerate(options) if not (spans and _CANDIDATE.search(text)) else ():
        found = _spans_of(option.text, lower)
        spans += [(start, end, index) for start, end in found if not _is_a_verb_of_choosing(lower, start, end)]
    for match in _BY_PLACE.finditer(lower) if by_label and len(options) < 4 else ():
        spans.append((*match.span(), ("first", "second").index(match[1])))
    go, stop = polar_options(options)
    if go and stop:
        for option, phrases in ((go, f"{_GO_PHRASES}|{_GO_VERBS}"), (stop, _STOP_PHRASES)):
            spans += [(*match.span(), options.index(option)) for match in re.finditer(rf"\b(?:{phrases})\b", lower)]
    pieces, position = [], 0
    for start, end, index in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= position:
            pieces += [text[position:start], f"{_MARK}{index}{_MARK}"]
            position = end
    return "".join(pieces) + text[position:]


def _is_a_verb_of_choosing(lower: str, start: int, end: int) -> bool:
    """Where Go is an option, "go with" is still only a way to choose."""
    return lower[start:end] == "go" and lower.startswith((" with ", " for "), end)


def _spans_of(name: str, lower: str) -> Iterator[tuple[int, int]]:
    name = name.lower().rstrip(".")
    inflects = name.isalpha() and name.isascii() and len(name) > 2
    root = name.removesuffix("e") if inflects and len(name) > 4 else name
    for spelling in {root, name.replace("_", " ")} - {"", "a", "i"}:
        at = -1
        while (at := lower.find(spelling, at + 1)) >= 0:
            end = at + len(spelling)
            if inflects:
                end += len(re.split(r"\W", lower[end : end + 8], maxsplit=1)[0])
            before, after = lower[max(0, at - 2) : at], lower[end : end + 2]
            inside = re.search(r"[a-z0-9_-]$|\d[.,]$", before) or re.match(r"[a-z0-9_]|-\w|[.,]\d", after)
            if not inside and (not inflects or stem(lower[at:end]) == stem(name)):
                yield at, end
