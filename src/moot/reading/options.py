"""The options of a task: given by the user, or listed in its text."""

import re
import string
from collections.abc import Sequence
from typing import NamedTuple


class Option(NamedTuple):
    value: str
    """What a ballot for it shows: the option as the user gave it, or its label in the task."""
    label: str
    text: str


_LETTERED = re.compile(r"(?<![^\s,;:])(?:\(([A-Za-z])\)|\[([A-Z])\]|([A-Za-z])\)|([A-Z])[.:])[ \t]+")
_NUMBERED = re.compile(r"^[ \t]*\(?(\d{1,2})[.)][ \t]+(.+)$", re.MULTILINE)
_BULLETED = re.compile(r"^[ \t]*[-*•][ \t]+(.{1,80})$", re.MULTILINE)
_HEADING = re.compile(r"\b(?:options|choices|labels|categories)(?: are)?:[ \t]*", re.IGNORECASE)
_NAME = r"""(?:"[^"\n]{1,40}"|'[^'\n]{1,40}'|[\w-]{1,30})"""
_LIST = rf"{_NAME}(?:(?:, ?| ?[/|] ?){_NAME}){{0,30}}(?:,? or |, ?| ?[/|] ?){_NAME}"
_ASKED_LIST = re.compile(
    r"(?:\b(?:one of|answer|reply|respond|say|vote|choose|pick|options|choices|labels|(?:classify|label|"
    rf"rate)\b[^.\n]{{0,60}} as)"
    rf"(?: (?:only|with|either|exactly|from|are|these|the following))*:? [(\[]?)({_LIST})(?=[.?:)\]\n]|$| only)",
    re.IGNORECASE,
)
_EITHER = re.compile(r"(?:^|[.?!:] |\n)(?:should (?:we|i) )?(\w+) or (\w+)(?: (?:it|th\w+ [\w ]{1,40}))?\?\s*$", re.I)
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
            lettered = not listed and all(len(other) > 1 for other in given)
            options.append(Option(name, string.ascii_uppercase[position : position + 1] * lettered, name))
    return tuple(options)


def labelled_options(task: str) -> tuple[Option, ...]:
    """The last run of A, B, C... in the task, or a numbered list under a heading such as "Options:"."""
    run: list[re.Match[str]] = []
    best: list[re.Match[str]] = []
    for match in _LETTERED.finditer(task):
        letter = match[match.lastindex or 0].upper()
        opens_line = task[match.start() - 1 : match.start()] in "\n"
        in_lines = (
            bool(run) and task[run[0].start() - 1 : run[0].start()] in "\n" and "\n" in task[run[0].end() :][:2000]
        )
        if run and match.lastindex == run[0].lastindex and ord(letter) == ord("A") + len(run):
            if opens_line or not in_lines or f"\n{match[0]}" not in task[match.end() : match.end() + 2000]:
                run.append(match)
                best = run
        elif letter == "A" and (opens_line or not in_lines):
            run = [match]
    if best:
        ends = [match.start() for match in best[1:]] + [len(task)]
        return tuple(
            Option(label, label, task[match.end() : end].strip().partition("\n")[0].rstrip(" ,;"))
            for label, match, end in zip(string.ascii_uppercase, best, ends, strict=False)
        )
    heading = _HEADING.search(task)
    numbered = dict(_NUMBERED.findall(task, heading.end())) if heading else {}
    return tuple(Option(label, label, text.strip()) for label, text in numbered.items()) if len(numbered) > 1 else ()


def named_options(task: str) -> tuple[Option, ...]:
    """Options that the task names in words: "Answer PASS or FAIL", "Ship or hold?"."""
    task = task[:2000] + task[2000:][-2000:]
    if not re.search(r" or |[/|]|one of|ptions|hoices|abels|ategories", task):
        return ()
    if asked := _ASKED_LIST.search(task):
        names = [name.strip("\"'") for name in re.findall(_NAME, asked[1]) if name != "or"]
    elif either := _EITHER.search(task):
        names = [either[1].lower() if either[2].islower() else either[1], either[2]]
    else:
        heading = _HEADING.search(task)
        names = [name.strip() for name in _BULLETED.findall(task, heading.end())] if heading else []
    lower = {name.lower() for name in names}
    if len(lower) < max(2, len(names)) or lower & _NOT_OPTIONS or lower in ({"yes", "no"}, {"true", "false"}):
        return ()
    return tuple(Option(name, "", name) for name in names)
