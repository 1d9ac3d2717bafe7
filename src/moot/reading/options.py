"""The options of a task: given by the user, or listed in its text."""

import re
import string
from collections.abc import Sequence
from typing import NamedTuple

from moot.text.words import ends_of, mentions


class Option(NamedTuple):
    """One of the answers that a task allows.

    >>> moot.Task("Which is a metal?\\nA. Tin\\nB. Neon").options[0]
    Option(value='A', label='A', text='Tin')
    """

    value: str
    """What a ballot for it shows: the option as the user gave it, or its label in the task."""
    label: str
    """Its letter or number in the task, if it has one."""
    text: str
    """Its words."""


_LETTERED = re.compile(r"(?<![^\s,;:])(?:\(([A-Za-z])\)|\[([A-Z])\]|([A-Za-z])\)|([A-Z])[.:])[ \t]+")
_SECOND_LABELS = ("B)", "B]", "B.", "B:", "b)")
_NUMBERED = re.compile(r"^[ \t]*\(?(\d{1,2})[.)][ \t]+(.+)$", re.MULTILINE)
_BULLETED = re.compile(r"^[ \t]*[-*•][ \t]+(.{1,80})$", re.MULTILINE)
_HEADING_WORDS = ("options", "choices", "labels", "categories")
_HEADING = re.compile(rf"\b(?:{'|'.join(_HEADING_WORDS)})(?: are)?:", re.IGNORECASE)
_NAME = r"""(?:"[^"\n]{1,40}"|'[^'\n]{1,40}'|[\w-]{1,30})"""
_LIST = rf"{_NAME}(?:(?:, ?| ?[/|] ?){_NAME}){{0,30}}(?:,? or |, ?| ?[/|] ?){_NAME}"
_ASKED_LIST = re.compile(
    r"(?:\b(?=[acloprsv])(?:one of|answer|reply|respond|say|vote|choose|pick|options|choices|labels|(?:classify|label|"
    rf"rate)\b[^.\n]{{0,60}} as)"
    rf"(?: (?:only|with|either|exactly|from|are|these|the following))*:? [(\[]?)({_LIST})(?=[.?:)\]\n]|$| only)",
    re.IGNORECASE,
)
_EITHER = re.compile(r"(?:^|[.?!:] |\n)(?:should (?:we|i) )?(\w+) or (\w+)(?: (?:it|th\w+ [\w ]{1,40}))?\?\s*$", re.I)
_OPENS_A_QUESTION = re.compile(r"(?i)^(?:should|shall|do|does|is|are|was|would|will|can) (?:we|i|it|they|you|this) ")
_PREFERENCE = re.compile(r"\b[AB](?:>>?|=)[AB]\b")
_BRACKETED = re.compile(r"\[\[([A-Z])\]\]")
_WORD = r"[^\W\d][\w-]*"
_THREE_OR_MORE = re.compile(
    rf"(?<![^\W\d])((?:{_WORD}, ){{1,9}}{_WORD}),? (?:or|oder|ou|o|или) ({_WORD})(?: \w+)? ?[?:]"
)
_RUN = re.compile(r"[:?]\s((?:[^:?.\n]|\.(?=\S)|\n(?=[-*•] )){5,1500})")
_NUMBERED_INLINE = re.compile(r"(?<=[?:] )1[.)] .+ 2[.)] .+ 3[.)] .+")
_JUDGED = re.compile(r"([A-Z](?<![^\s\[].)[a-z]{2,11}) ([1-9])[:\]]")
_NOT_OPTIONS = {"a", "the", "not", "two", "more", "less", "briefly"}


def given_options(given: Sequence[str], task: str) -> tuple[Option, ...]:
    """The user's options, with the labels and texts that the task gives them, or else lettered by position."""
    listed = {name.casefold(): option for option in labelled_options(task) for name in (option.text, option.label)}
    options = []
    for position, name in enumerate(given):
        if own := re.fullmatch(r"\(?([A-Z])[.):] +(.+)", name, re.DOTALL):
            options.append(Option(name, own[1], own[2]))
        elif known := listed.get(name.strip("().").casefold()):
            options.append(known._replace(value=name))
        elif re.fullmatch(r"\(?[A-Za-z]\)?", name):
            options.append(Option(name, name.strip("()").upper(), ""))
        else:
            lettered = not listed and all(len(other) > 1 and not _PREFERENCE.fullmatch(other) for other in given)
            options.append(Option(name, string.ascii_uppercase[position : position + 1] * lettered, name))
    return tuple(options)


def verdict_options(task: str) -> tuple[Option, ...]:
    """The verdicts that a judge is offered, such as "A>B, A=B or B>A" or "[[A]], [[B]] or [[C]]"."""
    for pattern in (_PREFERENCE, _BRACKETED) if ">" in task or "[[" in task else ():
        names = list(dict.fromkeys(name.replace(">>", ">") for name in pattern.findall(ends_of(task, 2000))))
        if len(names) > 1 and (pattern is _BRACKETED or {"A>B", "B>A"} <= set(names)):
            return tuple(Option(name, name, "") if name.isalpha() else Option(name, "", name) for name in names)
    return ()


def labelled_options(task: str) -> tuple[Option, ...]:
    """The last run of A, B, C... in the task, or a numbered list under a heading such as "Options:"."""
    run: list[re.Match[str]] = []
    best: list[re.Match[str]] = []
    in_lines = False  # Whether the run has a line for each option.
    for match in _LETTERED.finditer(task) if mentions(task, _SECOND_LABELS) else ():
        letter = match[match.lastindex or 0].upper()
        opens_line = task[match.start() - 1 : match.start()] in "\n"
        if run and match.lastindex == run[0].lastindex and ord(letter) == ord("A") + len(run):
            if opens_line or not in_lines or f"\n{match[0]}" not in task[match.end() : match.end() + 2000]:
                run.append(match)
                best = run
        elif letter == "A" and (opens_line or not in_lines):
            run, in_lines = [match], opens_line and "\n" in task[match.end() : match.end() + 2000]
    if best:
        ends = [match.start() for match in best[1:]] + [len(task)]
        options = tuple(
            Option(label, label, task[match.end() : end].strip().partition("\n")[0].rstrip(" ,;"))
            for label, match, end in zip(string.ascii_uppercase, best, ends, strict=False)
        )
        return with_a_tie(options, task) if len(options) == 2 else options
    if " 2" in task and (inline := _NUMBERED_INLINE.search(task[-1000:])):
        texts = re.split(r"(?:^| )\d[.)] ", inline[0])[1:]
        return tuple(Option(str(number), str(number), text.rstrip(" ,;")) for number, text in enumerate(texts, 1))
    numbered = dict(_NUMBERED.findall(_after_heading(task)))
    return tuple(Option(label, label, text.strip()) for label, text in numbered.items()) if len(numbered) > 1 else ()


def _after_heading(task: str) -> str:
    """The lines under a heading such as "Options:", if there is one."""
    heading = _HEADING.search(task) if mentions(task.lower(), _HEADING_WORDS) else None
    return task[heading.end() :].partition("\n")[2] if heading else ""


def with_a_tie(options: tuple[Option, ...], task: str) -> tuple[Option, ...]:
    """Where a judge is told that it may call a tie, that is an option too."""
    may_tie = re.search(r"\bor\b[^.?]{0,12}\btie\b", ends_of(task, 500), re.IGNORECASE)
    return (*options, Option("tie", "", "tie")) if may_tie else options


def named_options(task: str) -> tuple[Option, ...]:
    """Options that the task names in words: "Answer PASS or FAIL", "Ship or hold?"."""
    task = ends_of(task, 2000)
    if mentions(task, (" or ", " oder ", " ou ", " o ", " или ")) and (listed := _THREE_OR_MORE.search(task)):
        names = [*listed[1].split(", "), listed[2]]
        if len(set(names)) == len(names) and not _NOT_OPTIONS.intersection(names) and "we" not in names:
            return tuple(Option(name, "", name) for name in names)
    judged = list(dict.fromkeys(_JUDGED.findall(task)))
    if 1 < len(judged) < 5 and len({noun for noun, _ in judged}) == 1 and judged[0][0] not in ("Step", "Day", "Line"):
        return with_a_tie(
            tuple(Option(f"{noun} {number}", number, f"{noun} {number}") for noun, number in judged), task
        )
    if not mentions(task, (" or ", "/", "|", "one of", "ptions", "hoices", "abels", "ategories")):
        return ()
    if asked := _ASKED_LIST.search(task):
        names = [name.strip("\"'") for name in re.findall(_NAME, asked[1]) if name != "or"]
    elif task.rstrip().endswith("?") and (either := _EITHER.search(task)):
        names = [either[1].lower() if either[2].islower() else either[1], either[2]]
    else:
        names = [name.strip() for name in _BULLETED.findall(_after_heading(task))]
    lower = {name.lower() for name in names}
    if len(lower) < max(2, len(names)) or lower & _NOT_OPTIONS or lower in ({"yes", "no"}, {"true", "false"}):
        return ()
    return tuple(Option(name, "", name) for name in names)


def alternatives_in(question: str) -> tuple[str, ...]:
    """ "Should we take the train or fly" gives "take the train" and "fly"."""
    before, found, last = question.rpartition(" or ")
    if not found or last.split()[:1] in (["not"], ["no"], ["false"], ["more"], ["less"], []):
        return ()
    # They stand after a colon or a dash, or else after the clause that opens the question.
    before = re.split(r": | [-—] ", before.rstrip(","))[-1]
    listed = before.split(", ")
    if len(listed) > 1 and (_OPENS_A_QUESTION.match(listed[-1]) or len(listed[0].split()) > 3):
        listed = listed[-1:] if _OPENS_A_QUESTION.match(listed[-1]) else listed[1:]
    listed[0] = _OPENS_A_QUESTION.sub("", listed[0])
    return tuple(filter(None, (*listed, _OPENS_A_QUESTION.sub("", last))))


def candidates_in(task: str) -> tuple[str, ...]:
    """The longest run of short entries after a colon or a question: "Rank these: tin, lead, gold"."""
    runs = (re.split(r"(?:[,;] (?:and |or )?|\n[-*•] )", run.strip(" .?\n-*•")) for run in _RUN.findall(task))
    short = (run for run in runs if len(run) > 2 and all(0 < len(entry.split()) <= 7 for entry in run))
    longest: list[str] = max(short, key=len, default=[])
    return tuple(longest)
