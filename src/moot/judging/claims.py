"""Split an output into the claims that it makes."""

import json
import re
from typing import NamedTuple

from moot.judging.evidence import terms_of
from moot.judging.field_names import label_path, spoken_path
from moot.kinds.values.literal import YES_NO, typed_value
from moot.reading.final_answer import find_marked, unwrap
from moot.reading.literals import NotALiteralError, leaves
from moot.reading.no_vote import without_thinking
from moot.reading.own_reader import json_in
from moot.reading.restating import affirm, restate
from moot.reading.task import Task
from moot.text.words import plain, sentences_of, without_citations, words_of

BARE_WORDS = 12
_COURTESY = re.compile(
    r"(?:(?:sure|certainly|of course|okay|ok|hello|hi|hey)(?: thing| there)?|thanks?(?: you)?(?: for (?:asking|"
    r"your \w+))?|"
    r"(?:that(?:'s| is) an? )?(?:good|great|interesting) question|you(?:'re| are) welcome|good luck|enjoy|"
    r"i can help(?: you)? with that|"
    r"(?:i )?hope (?:this|that|it) (?:helps|answers|is helpful)[\w ]{0,30}|(?:i'm |i am |i'd be )?(?:happy|"
    r"glad) to help[\w ]{0,20}|"
    r"(?:please )?(?:let me know|feel free to (?:ask|reach))\b.*|if you (?:have|need) [\w ]{1,40}, (?:please |"
    r"just )?(?:let me know|feel free).*|"
    r"have a (?:nice|great|good) \w+|(?:here(?:'s| is| are)|below (?:is|are)) [^:]{0,120}(?:summary|overview|"
    r"answer|steps|found)[^:]{0,80})[\s.!:]*",
    re.IGNORECASE,
)
_OPENER = re.compile(
    r"(?:(?:sure|certainly|of course|however|additionally|overall|in addition|furthermore|moreover|therefore|thus|also|"
    r"finally|in (?:summary|conclusion|short))[,!] +|(?:based on|according to|as stated in) (?:the )?(?:\w+ ){0,2}"
    r"(?:passages?|evidence|data|text|article|documents?|context|information|sources?)(?: \w+){0,2}, +|"
    r"(?:the )?(?:final )?answer(?: is|:) +)*",
    re.IGNORECASE,
)
_LEADS_IN = re.compile(r"(?i)\b(?:follow\w*|below|steps|here|these|includ\w+|are|is|to \w+[\w ,]*)\b")
_VERB = re.compile(
    r"\b(?:is|are|was|were|has|have|had|does|did|do|can|will|not|won|made|wrote|led|took|built|[a-z]{2,}ed)\b"
)


class Assertion(NamedTuple):
    text: str
    """The claim as the output put it."""
    statement: str
    """The claim as a sentence that stands alone."""
    denied: bool = False
    """Whether the output says that the statement is false, as a bare "No." does."""
    path: str | None = None
    """The claim's path in a JSON output."""
    answer: str | None = None
    """The bare value that the statement was built around."""
    is_label: bool = False
    """Whether the value only names an item of a list, so that all it claims is that there is such an item."""


def as_record(output: object) -> object:
    """The JSON object or list that an output is, or None."""
    if isinstance(output, str):
        text = (without_thinking(output) or "").strip()
        if not re.fullmatch(r"(?s)[\[{].*[\]}]|(?:[^\n]{0,80}:\s*)?```.*```", text):
            return None
    try:
        record = json_in(output)
    except NotALiteralError:
        return None
    return record if isinstance(record, dict | list) else None


def claims_of(output: object, task: Task) -> list[Assertion]:
    record = as_record(output)
    if record is not None and isinstance(output := unwrap(record), dict | list):
        return [_field(path, value, output, task) for path, value in leaves(output) if value not in (None, "", [], {})]
    if output is None or (isinstance(output, str) and output.strip() == "null"):
        return []
    text = without_thinking(output) or "" if isinstance(output, str) else json.dumps(output)
    if (marked := find_marked(text)) and marked.delimited and re.search(r"\\boxed|</", text):
        text = re.sub(
            r"</?\w+>|\$?\\boxed\{(?:[^{}]|\{[^{}]*\})*\}\$?",
            lambda m: "" if m[0][0] == "<" else str(marked.answer),
            text,
        )
    sentences = [sentence for sentence in map(_trimmed, sentences_of(plain(text))) if _asserts(sentence)]
    claims = [
        claim
        for index, sentence in enumerate(sentences)
        for claim in _stand_alone(sentence, task, answers=index in (0, len(sentences) - 1), alone=len(sentences) == 1)
    ]
    return list(dict.fromkeys(claims))


def _field(path: str, value: object, record: object, task: Task) -> Assertion:
    written = value if isinstance(value, str) else json.dumps(value)
    text, name = f"{path}: {written}", spoken_path(path, record)
    if isinstance(value, bool):
        return Assertion(text, f"It is {name.removeprefix('is ')}.", not value, path)
    if written.count(" ") > BARE_WORDS:
        return Assertion(text, written, path=path)
    statement = f"The {name} is {written.rstrip('.')}." if name else restate(task.text, written)
    return Assertion(text, statement, path=path, answer=written, is_label=label_path(path, record) == path)


def _trimmed(sentence: str) -> str:
    opener = _OPENER.match(sentence)
    return without_citations(sentence[opener.end() if opener else 0 :]).strip() or sentence


def _asserts(sentence: str) -> bool:
    """Courtesies, questions and headings assert nothing. One that holds a figure might."""
    if not re.search(r"\w", sentence):
        return False
    is_heading = sentence.endswith(":") and not re.search(r"\d", sentence)
    is_heading = is_heading and (len(terms_of(sentence)) <= 2 or bool(_LEADS_IN.search(sentence[-100:])))
    is_offer = sentence.endswith("?") and re.match(
        r"(?i)(?:is there|would you|do you|can i|anything|shall i)\b", sentence
    )
    has_figure = re.search(r"\d+\b(?![ -](?:words?|sentences?|steps?))", sentence)
    return not (is_heading or is_offer or (_COURTESY.fullmatch(sentence) and not has_figure))


def _stand_alone(sentence: str, task: Task, *, answers: bool, alone: bool) -> list[Assertion]:
    lead = re.match(r"(\w+)(?:[.!]?$|[,;:] +| - )", sentence)
    polarity = YES_NO.get(lead[1].lower()) if lead and answers and task.text else None
    if lead and polarity is not None:
        rest = sentence[lead.end() :]
        says_more = len(terms_of(rest)) > 0
        restates = says_more and len(task.stems.intersection(terms_of(rest))) * 2 > len(terms_of(task.text))
        agrees = polarity != bool(re.search(r"\b(?:not|no|never|cannot)\b|n't", rest))
        answer = [] if restates and agrees else [Assertion(lead[1], affirm(task.text), denied=not polarity)]
        return [*answer, Assertion(rest, rest)] if says_more else answer
    bare = re.sub(r"(?i)^(?:it|that|this)(?:'s| is| was) ", "", sentence)
    is_fragment = len(words_of(bare)) <= BARE_WORDS and not _VERB.search(bare) and _is_one_thing(bare, task)
    if task.text and answers and ((is_fragment and alone) or typed_value(bare, task)) and "=" not in bare:
        return [Assertion(sentence, restate(task.text, bare), answer=bare)]
    return [Assertion(sentence, sentence)]


def _is_one_thing(text: str, task: Task) -> bool:
    """A name or a noun phrase, as against a short sentence with an irregular verb."""
    lower_words = terms_of(" ".join(re.findall(r"\b[a-z]\w*", text)))
    return not task.is_open and (len(lower_words) <= 1 or (len(lower_words) <= 4 and not text.endswith(".")))
