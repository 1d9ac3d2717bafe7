"""Find the part of a reply that its author marked as the final answer."""

import json
import re
from bisect import insort
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple

from moot.text.words import finder_in, lower_in_place, mentions, unhumped, word_set, words_of

ANSWER_KEYS = ("final_answer", "finalanswer", "answer", "verdict", "decision", "vote", "choice", "label", "result")
_REASONING_KEYS = word_set(
    """reason reasons reasoning rationale explanation thought thoughts thinking justification analysis confidence
    certainty why"""
)
_REMARK_KEYS = _REASONING_KEYS | word_set("note notes comment comments summary concern concerns evidence question")
_WORKING_KEYS = _REMARK_KEYS | word_set("step steps work working solution source sources citation citations")
_KEY_FILLERS = word_set("score level short brief final chain of by my the process")
_JSON_KEY = re.compile(r"""["'](?i:final[_ ]?answer|answer)["']\s*:\s*""")
_JSON_STRING = re.compile(r'"((?:[^"\\]|\\.|"(?!\s*(?:[}\n]|,\s*["\n}]|$)))*+)"', re.DOTALL)
_TAG = re.compile(r"<(final_answer|final|answer|verdict|decision|result)>", re.IGNORECASE)
_BRACKETED = re.compile(r"\[\[([A-Za-z][\w ]{0,20}(?:[<>=]{1,2} ?[A-Za-z])?)\]\]")
_BOX_BEFORE = re.compile(
    r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}"
    r"[\s$\\()]*(or|and|,(?: and)?)[\s$\\()]*(?:\w ?= ?)?$"
)
_NON_ASCII_LABELS = ("réponse", "ответ", "答案", "答え", "回答")
_FOREIGN_LABELS = ("antwort", "respuesta", "risposta", "resposta", *_NON_ASCII_LABELS)
_FINAL_LABELS = ("answer", "verdict", "decision", *_FOREIGN_LABELS[:4])
_OTHER_LABELS = ("vote", "choice", "result", "option")
_AFTER_LABEL = re.compile(
    r"""(?:\ (?:to|for)\ (?:the|this|your)\ \w+|\ (?:choice|option|here))?[*_\ ]{0,4}
    (?:(?P<colon>[:：=]|(?=\n))|,?\ ?(?:is|would\ be|should\ be|must\ be|ist|lautet|est|es)\b[*_]{0,3}:?|[是は为][:：]?)
    (?:[*_]{1,3}(?=\s))?\s*""",
    re.VERBOSE,
)
_BEFORE_COLON_LABEL = re.compile(r"(?:^|[\n.!?;,)>]|\b(?:final|my|our|correct|overall|so))[\s#*_>-]*(?:the )?$")
_BEFORE_IS_LABEL = re.compile(r"\b(?:final|my|our|correct|best|right|closest|appropriate|accurate|likely) $")
_SOME_OTHER = re.compile(r"(?:\b(?:the|an?) [\w-]+|'s|\byour) $")
"""As in "the textbook answer is", which may not be the author's."""
_UNASSERTED = re.compile(r"\b(?:if|whether|suppose|assum\w+|unless|think that not|wrong|incorrect|not think)\b")
_MOST_LABELS_TRIED, _MOST_WORDS_UNDER_A_HEADING = 200, 12
_MORE_THAN_MARKUP = re.compile(r"[^\s(*.…:_\\\[$`]")
_LIST_ITEMS = re.compile(r"(?:(?:[-*•]|\d+[.)]) .*\n+){1,99}(?:[-*•]|\d+[.)]) .*")
_PLACEHOLDER = re.compile(r"(?i)the answer is[\s(.…]*$|<\w+>\W*$")
_CORRECTION_CUES = (
    *("wait", "oops", "sorry", "correction", "scratch", "second thought", "on reflection", "i mean", "wrong"),
    *("mistake", "let me", "incorrect", "not right", "actually", " no,", "hang on", "hold on"),
)
_CORRECTION = re.compile(
    r"(?:\b(?:wait|oops|sorry|correction|h(?:ang|old) on|scratch that|on second thoughts?|on reflection|i mean|"
    r"i was wrong|my mistake|let me (?:correct|recheck|redo)(?: that| this| myself)?|"
    r"that(?:'s| is) (?:wrong|incorrect|not right))\b|"
    r"(?<=[.!?\n-] )actually\b|"
    r"(?<=[.!?] )no,)"
    r"(?:[,.:!…—-]|(?<=actually) )(?:[\s,.:!…—-]|\b(?:no|actually|wait|i mean|make that)\b(?=[\s,.:!—-]+\w))*",
    re.IGNORECASE,
)


class Marked(NamedTuple):
    answer: Any
    end: int
    """Where the rest of the reply begins."""
    delimited: bool = True
    """Whether the author closed the answer off too, so that it is exactly this and no sentence around it."""


def unwrap(value: Any) -> Any:
    """The answer inside `{"reasoning": ..., "answer": ...}`. A record with other data in it stays whole."""
    while isinstance(value, dict):
        keys = {str(key).lower().replace(" ", "_"): key for key in value}
        name = next((name for name in ANSWER_KEYS if name in keys), None)
        # Beside an answer, "source" says where it came from. Beside a decision, it may be what the decision is about.
        commentary = _REASONING_KEYS if name is None else _WORKING_KEYS if "answer" in name else _REMARK_KEYS
        data = list(islice((key for key in value if not _is_made_of(str(key), commentary)), 2))
        if len(data) != 1 or (name is None and not _is_explained(value, data[0])):
            break
        value = value[data[0]]
    return value


def is_commentary(key: str) -> bool:
    """Whether a JSON field of this name only comments on the answer."""
    return _is_made_of(key, _REMARK_KEYS)


def _is_made_of(key: str, allowed: frozenset[str]) -> bool:
    words = set(words_of(key if key.islower() else unhumped(key))) - _KEY_FILLERS
    return bool(words) and words <= allowed


def _is_explained(record: dict[Any, Any], key: Any) -> bool:
    """Whether the one field of data is a plain value with its reasoning. A "reason" alone may be data itself."""
    return not isinstance(record[key], dict) and any(name not in (key, "reason") for name in record)


def find_marked(text: str) -> Marked | None:
    """The last explicit answer: a JSON `answer` field, an answer tag, a box, or a label such as "Final answer:"."""
    if field := _json_field(text):
        return field
    closed = list(filter(None, (_tagged(text), _boxed(text), _bracketed(text))))
    last = max(closed, key=attrgetter("end")) if closed else None
    labelled = _labelled(text, last.end if last else 0)
    return labelled or last


def after_correction(text: str) -> str | None:
    """What follows the author's last change of mind, if there was one."""
    if not mentions(text.lower(), _CORRECTION_CUES):
        return None
    ends = [match.end() for match in _CORRECTION.finditer(text) if match.start() > 0]
    return text[ends[-1] :] if ends else None


def _json_field(text: str) -> Marked | None:
    """Works on broken JSON too, such as LaTeX's backslashes in the reasoning, so long as the answer itself is whole."""
    if not mentions(text, ('nswer"', "nswer'")):
        return None
    key = None
    at = len(text)
    for _ in range(8):
        double = text.rfind('nswer"', 0, at)
        if (at := max(double, text.rfind("nswer'", max(double, 0), at))) < 0:
            return None
        if key := _JSON_KEY.search(text, max(0, at - 9), at + 40):
            break
    if key is None:
        return None
    if string := _JSON_STRING.match(text, key.end()):
        return Marked(_unescape(string[1]), string.end())
    try:
        value, end = json.JSONDecoder().raw_decode(text, key.end())
        if re.match(r"\s*[,}]", text[end : end + 40]):
            return Marked(text[key.end() : end] if value is not None else None, end)
    except (ValueError, RecursionError):
        pass
    loose = re.match(r"([^\n\"]{1,500}?)\s*\}\s*(?:```\s*)?$", text[key.end() : key.end() + 600])
    return Marked(loose[1], len(text)) if loose else None


def _unescape(string: str) -> str:
    if "\\" not in string:
        return string
    # Models write LaTeX with single backslashes, which JSON would take for a form feed or a tab.
    string = re.sub(r'\\\\|\\(?=frac|boxed|text|times|theta|right|begin|neq|[^"/bfnrtu])', r"\\\\", string)
    try:
        return str(json.loads(f'"{string}"', strict=False)).encode(errors="replace").decode()
    except ValueError:
        return string


def _tagged(text: str) -> Marked | None:
    if "<" not in text or not (openings := list(_TAG.finditer(text))):
        return None
    opening = openings[-1]
    closing = re.compile(f"</{opening[1]}>", re.IGNORECASE).search(text, opening.end())
    return Marked(text[opening.end() : closing.start()].strip(), closing.end()) if closing else None


def _bracketed(text: str) -> Marked | None:
    """A judge's verdict, such as `[[B>A]]`."""
    start = text.rfind("[[") if "]" in text else -1
    verdict = _BRACKETED.match(text, start) if start >= 0 else None
    return Marked(verdict[1], verdict.end()) if verdict else None


def _boxed(text: str) -> Marked | None:
    start = text.rfind("\\boxed{") if "{" in text else -1
    if start < 0:
        return None
    depth = 0
    for brace in re.finditer("[{}]", text[start : start + 5000]):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            inner, end = text[start + 7 : start + brace.start()].strip(), start + brace.end()
            # "\boxed{2} or \boxed{3}" is one answer in two boxes.
            while inner and (earlier := _BOX_BEFORE.search(text, max(0, start - 120), start)):
                inner, start = f"{earlier[1]} {earlier[2]} {inner}", earlier.start()
            return Marked(inner, end) if inner else None
    return None


def _labelled(text: str, after: int) -> Marked | None:
    """The last label that has an answer after it. A label in the middle of the reasoning, like "result:", is none."""
    after = max(after, len(text) - 50_000)
    text = text[after:]
    lower = lower_in_place(text)
    is_there = finder_in(lower)
    for group in (_FINAL_LABELS if text.isascii() else _FINAL_LABELS + _NON_ASCII_LABELS, _OTHER_LABELS):
        for at, word in _from_the_end(lower, filter(is_there, group)):
            label = _AFTER_LABEL.match(lower, at + len(word))
            if label is None or not _is_label(word, label, lower[max(0, at - 60) : at], opens=at + after <= 60):
                continue
            line = _answer_line(text, label.end())
            end = label.end() + len(line)
            if word in ("result", "option") and len(text) - end > 20 and label["colon"] is not None:
                continue
            if _MORE_THAN_MARKUP.search(line) and not (_PLACEHOLDER.match(line) or _leads_in(line, label)):
                return Marked(line.strip(), after + end, delimited=False)
    if "####" in text and (hashes := re.search(r"^#### ?([-$\d][\d,./]*)\s*\Z", text, re.MULTILINE)):
        return Marked(hashes[1], after + len(text))
    return None


def _leads_in(line: str, label: re.Match[str]) -> bool:
    """Under a heading such as "Verdict", the answer may be any sentence of the section."""
    if line.rstrip("* ").endswith(":"):
        return True
    if label["colon"] != "" or "\n" in line:
        return False
    return line.count(" ") > _MOST_WORDS_UNDER_A_HEADING or bool(re.fullmatch(r"[^\d*]+ [^\d*]+[.!]\s*", line))


def _from_the_end(text: str, words: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Where each of the words stands, the last first."""
    places = sorted([(text.rfind(word), word) for word in words])
    for _ in range(_MOST_LABELS_TRIED):
        if not places or places[-1][0] < 0:
            return
        at, word = places.pop()
        yield at, word
        insort(places, (text.rfind(word, 0, at), word))


def _is_label(word: str, label: re.Match[str], before: str, *, opens: bool) -> bool:
    clause_start = max(map(before.rfind, ".,;:\n")) + 1
    if _UNASSERTED.search(before, clause_start):
        return False
    if label["colon"] == "":
        return bool(re.search(r"(?:^|\n)[#* ]*(?:final )?$", before))
    if label["colon"]:
        return word in _FOREIGN_LABELS or bool(_BEFORE_COLON_LABEL.search(before if opens else "x" + before))
    if word in ("answer", "verdict", *_FOREIGN_LABELS) and not _SOME_OTHER.search(before[-30:]):
        return True
    return bool(_BEFORE_IS_LABEL.search(before))


def _answer_line(text: str, start: int) -> str:
    """The rest of the line, or the whole block where one opens there."""
    for opening, closing in (("```", "```"), ("\\[", "\\]"), ("$$", "$$")):
        if text.startswith(opening, start) and (end := text.find(closing, start + len(opening))) > 0:
            return text[start : end + len(closing)]
    items = _LIST_ITEMS.match(text, start)
    return items[0] if items else text[start:].partition("\n")[0]


def is_correction(sentence: str) -> bool:
    """Whether it takes back what came before, as "Wait, no" and "Let me correct that" do."""
    return after_correction(f". {sentence}") is not None
