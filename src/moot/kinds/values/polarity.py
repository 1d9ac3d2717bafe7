"""Whether a sentence says yes or no, as far as its words show."""

import re

from moot.kinds.prose.statement import Statement
from moot.kinds.values.literal import YES_NO
from moot.reading.task import Task

_ASSENT = dict.fromkeys(("correct", "absolutely", "definitely", "affirmative", "indeed", "y"), True)
_DISSENT = dict.fromkeys(("incorrect", "negative", "never", "n"), False)
_POLARITIES = YES_NO | _ASSENT | _DISSENT
_SHORT_ANSWER = re.compile(r"(?:it|they|he|she|we|you|there) \w+(?: not)?")
_LEADING_WORD = re.compile(
    r"(?:(?i:so|well|therefore|thus|overall|in short|sadly|unfortunately|i(?: would|'d)? (?:say|think)),? )?"
    r"(\w+)(?:$| ?[,.;:!—、。(]| -|\n| (?:it|i|we|they|you|the|this|that|there|because)\b(?<!No it))"
)


def said_outright(sentence: str) -> bool | None:
    closing = re.search(
        r"(?:(?:[,:;—-] ?| so,? | is )(?=\w+[.!]?$)|answer is (?:an? \w+ )?)(yes|no|true|false)(?:[.!]?$|[,:;] )",
        sentence,
        re.IGNORECASE,
    )
    if re.match(r"(?i)(?:\w+ly |of course )not\b|not (?:yet|at all|any ?more)\b", sentence):
        return False
    word = _LEADING_WORD.match(sentence) or closing
    if word is None:
        return None
    at_the_close = YES_NO.get(closing[1].lower()) if closing else None
    return _POLARITIES.get(word[1].lower(), at_the_close)


def restated(sentence: str, task: Task) -> bool | None:
    clause = Statement(re.split(r"[;:,] | because | since | as ", sentence)[0], task)
    asked = Statement(task.question, task)
    doubtful = re.search(r"\b(?:may|might|maybe|perhaps|whether|depends|unclear|but)\b", sentence.lower())
    if doubtful or asked.denied or not asked.content or any(t.novel and t.stem != "all" for t in clause.tokens):
        return None
    negations = sum(token.role == "negation" for token in clause.tokens)
    is_short_answer = _SHORT_ANSWER.fullmatch(" ".join(t.stem for t in clause.tokens if t.role != "mark"))
    in_order = [word for word in asked.content if word in clause.content] == [w for w in clause.content if w != "all"]
    # "Is it safe to run this?" may come back as "It is safe", or as "The migration is safe".
    takes_the_point = asked.content[0] in clause.content and re.match(r"(?i)is it ", asked.text)
    covers = in_order and (is_short_answer or 2 * len(clause.content) >= len(asked.content))
    if not (covers or takes_the_point) or negations > 1:
        return None
    return negations == 0
