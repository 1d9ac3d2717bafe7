"""Split an output into the claims that it makes."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from moot.judging.evidence import terms_of
from moot.judging.field_names import label_path, spoken_path
from moot.judging.sentences import Sentence, sentences_in
from moot.kinds.values.literal import YES_NO, typed_value
from moot.reading.final_answer import find_marked, unwrap
from moot.reading.literals import NotALiteralError, leaves
from moot.reading.no_vote import without_thinking
from moot.reading.own_reader import json_in
from moot.reading.restating import affirm, restate
from moot.reading.task import Task
from moot.text.words import words_of

BARE_WORDS = 12
_POLARITY = re.compile(
    r"(?i)(?:(?:unfortunately|sadly|sorry|good news|I'm afraid)[,:]? )?(\w+)"
    r"(?:, (?:it|they|you|we|there) \w+(?:'t| not)?)?(?:[.!]?$|[,;:.!] +| - )"
)
_CONDITION = re.compile(r"(?i)\b(?:if|only|unless|as long as|provided|subject to|except|once|must|needs?|requires?)\b")
_LEANS = re.compile(r"(?i)\b(?:it|its|they|them|their|this|that|these|those|he|she|his|her|there|both|also|too|then)\b")
_FEWEST_WORDS_TO_STAND_ALONE = 7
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
    before: str = ""
    """The words before it, where it leans on them, as "it" does."""
    said_earlier: str = ""
    """The last few sentences before it, whose figures it may calculate with."""
    condition: str = ""
    """The sentence after it, where that may set a condition on it."""
    is_in_passing: bool = False
    """Whether it is prose that may turn out to be a mere courtesy."""

    @property
    def is_restated(self) -> bool:
        """Whether moot has put it into words of its own, as for a bare answer or a field."""
        return not self.statement.endswith(self.text)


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
    text = (without_thinking(output) or "") if isinstance(output, str) else json.dumps(output)
    if (marked := find_marked(text)) and marked.delimited and re.search(r"\\boxed|</", text):
        text = re.sub(
            r"</?\w+>|\$?\\boxed\{(?:[^{}]|\{[^{}]*\})*\}\$?",
            lambda m: "" if m[0][0] == "<" else str(marked.answer),
            text,
        )
    sentences = sentences_in(text)
    claims = [claim for at in range(len(sentences)) for claim in _stand_alone(sentences, at, task)]
    return _without_repeats(claims)


def _without_repeats(claims: Sequence[Assertion]) -> list[Assertion]:
    """A repeated claim keeps the context of its first appearance, and the place of its last."""
    distinct = {(claim.text, claim.statement, claim.denied, claim.answer): claim for claim in reversed(claims)}
    return list(reversed(distinct.values()))


def _field(path: str, value: object, record: object, task: Task) -> Assertion:
    written = value if isinstance(value, str) else json.dumps(value)
    text, name = f"{path}: {written}", spoken_path(path, record)
    if isinstance(value, bool):
        return Assertion(text, f"It is {name.removeprefix('is ')}.", not value, path)
    if written.count(" ") > BARE_WORDS:
        return Assertion(text, written, path=path)
    statement = f"The {name} is {written.rstrip('.')}." if name else restate(task.text, written)
    return Assertion(text, statement, path=path, answer=written, is_label=label_path(path, record) == path)


def _stand_alone(sentences: Sequence[Sentence], at: int, task: Task) -> list[Assertion]:
    sentence, heading = sentences[at].text, sentences[at].heading
    after = sentences[at + 1].text if at + 1 < len(sentences) else ""
    condition = after if _CONDITION.search(after) else ""
    answers = bool(task.text) and at in (0, len(sentences) - 1) and not sentences[at].is_listed
    lead = _POLARITY.match(sentence) if answers else None
    if lead and (polarity := (YES_NO | {"not": False}).get(lead[1].lower())) is not None:
        return _with_a_yes_or_no(lead[1], polarity, sentence[lead.end() :], condition, task)
    bare = re.sub(r"(?i)^(?:it|that|this)(?:'s| is| was) ", "", sentence)
    is_fragment = len(words_of(bare)) <= BARE_WORDS and not _VERB.search(bare) and _is_one_thing(bare, task)
    if answers and ((is_fragment and len(sentences) == 1) or typed_value(bare, task)) and "=" not in bare:
        return [Assertion(sentence, restate(task.text, bare), answer=bare)]
    leans = _LEANS.search(sentence) or len(words_of(sentence)) < _FEWEST_WORDS_TO_STAND_ALONE or sentence[0].islower()
    before = sentences[at - 1].text if at and leans and not sentences[at].is_listed else ""
    earlier = " ".join(each.text for each in sentences[max(at - 4, 0) : at])
    statement = f"{heading}: {sentence}" if heading else sentence
    return [
        Assertion(sentence, statement, before=before, said_earlier=earlier, condition=condition, is_in_passing=True)
    ]


def _with_a_yes_or_no(word: str, is_yes: bool, rest: str, condition: str, task: Task) -> list[Assertion]:
    """ "Yes, but only if…" affirms the question under that condition, and not outright."""
    affirmed = affirm(task.text)
    if not terms_of(rest):
        return [Assertion(word, affirmed, denied=not is_yes, condition=condition)]
    if is_yes and re.match(r"(?i)(?:but|though|although|if|only|as long as|provided|unless|with|for|up to)\b", rest):
        return [Assertion(f"{word}, {rest}", f"{affirmed.rstrip('.')}, {rest}")]
    restates = len(task.stems.intersection(terms_of(rest))) * 2 > len(terms_of(task.text))
    agrees = is_yes != bool(re.search(r"\b(?:not|no|never|cannot)\b|n't", rest))
    answer = Assertion(word, affirmed, denied=not is_yes, condition=rest if _CONDITION.search(rest) else condition)
    return [*([] if restates and agrees else [answer]), Assertion(rest, rest, condition=condition)]


def _is_one_thing(text: str, task: Task) -> bool:
    """A name or a noun phrase, as against a short sentence with an irregular verb."""
    lower_words = terms_of(" ".join(re.findall(r"\b[a-z]\w*", text)))
    return not task.is_open and (len(lower_words) <= 1 or (len(lower_words) <= 4 and not text.endswith(".")))
