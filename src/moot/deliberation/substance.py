"""Whether a synthesis says anything, and where its words came from."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from moot.text.words import ENGLISH, stem, word_set, words_of

_stem = lru_cache(maxsize=65_536)(stem)
_ABOUT_TALKING = frozenset(
    map(
        stem,
        word_set(
            """agree agreement agreed consensus everyone everybody all us together community group team discussion
            discuss debate conversation question answer answered issue topic matter decide decision determine whether
            consider figure out need resolved resolve reached reach synthesis final conclusion conclude aligned
            converged think believe good great well said done now really and or point made make keep more some each
            other one way thing forward move lot go get right best up pick picked choose chose chosen choice verdict
            mind vote view position recommendation follows following below here""",
        ),
    )
)
_EVASIVE = frozenset(
    map(
        stem,
        word_set(
            """balance balanced nuance nuanced complex complicated depends pros cons tradeoff tradeoffs trade offs
            merit merits valid perspective viewpoint views sides important importance careful carefully thoughtful
            thoughtfully holistic collaboration collaborate dialogue respect values stakeholders factors context
            middle truth somewhere lies many various different approach options weigh strengths weaknesses advantages
            disadvantages benefits drawbacks consideration interesting further continue exploring talking key
            appropriate common ground sense wisely raised""",
        ),
    )
)
_ASKS = re.compile(r"(?i)\?\s*$|\b(?:whether|the question|(?:to|must|should) (?:decide|determine|figure out))\b")
_OPEN_QUESTION = re.compile(r"(?i)\b(?:what|which|who|when|where|why|how)\b")
_HEARSAY = re.compile(
    r"(?i)(?:some|many|others?|people|they)\b(?: \w+){0,2} (?:say|said|think|argue|claim|believe|suggest)\b[^.;]*\.?$"
)
_UNDECIDED = re.compile(
    r"(?i)[^.;]{0,30}\b(?:(?:not|n't|cannot)(?: yet)? (?:agreed?|decided?)|no (?:consensus|decision|agreement)|"
    r"undecided|too early to)\b"
)
_CONDITION = re.compile(r"(?i)^[^.;]*\b(?:only (?:if|when|after|once)|provided that|on condition|as long as|unless)\b")


def content_words(text: str) -> frozenset[str]:
    return frozenset(_stem(word) for word in set(words_of(text)) if word.lower() not in ENGLISH.function_words)


def emptiness(synthesis: str, question: str) -> str | None:
    """Why the synthesis is no answer, if it is none. "Adopt Postgres" does answer "Should we adopt Postgres?"."""
    if words_of(synthesis) in (["yes"], ["no"]):
        return None
    if _UNDECIDED.match(synthesis):
        return "says that nothing is decided"
    said, asked = content_words(synthesis), content_words(question)
    evasive = (said - asked) & _EVASIVE
    own = said - asked - _ABOUT_TALKING - _EVASIVE
    if said & asked and not own and not evasive:
        offers_no_answer = bool(_OPEN_QUESTION.search(question)) and not re.search(r"\bor\b", question)
        names_every_choice = bool(re.search(r"\bor\b", question) and re.search(r"\bor\b", synthesis))
        is_restated = offers_no_answer or names_every_choice or _ASKS.search(synthesis)
        return "only restates the question" if is_restated else None
    return "is a platitude" if not own or len(evasive) > len(own) else None


def is_noncommittal(synthesis: str) -> bool:
    """Whether all that it does is ask, or report what others think."""
    return bool(_HEARSAY.match(synthesis) or re.fullmatch(r"[^.;!]*\?", synthesis))


def sets_a_condition(synthesis: str) -> bool:
    """Narrower than the test for an approval, since long syntheses say "if" in passing."""
    return bool(_CONDITION.match(synthesis))


def draws_on(synthesis: str, question: str, passages: Iterable[str]) -> Literal["several_posts", "one_post", "no_post"]:
    """How many earlier passages it takes to hold nearly all the words that the synthesis adds to the question."""
    wanted = content_words(synthesis) - content_words(question) - _ABOUT_TALKING or content_words(synthesis)
    found = {wanted & content_words(passage) for passage in passages} or {frozenset()}
    first = max(found, key=lambda words: (len(words), sorted(words)))
    if first and len(first) >= 0.8 * len(wanted):
        return "one_post"
    elsewhere = max(len(words - first) for words in found)
    if elsewhere >= min(max(0.15 * len(wanted), 1), 4) and len(first) >= 2:
        return "several_posts"
    return "one_post" if first and len(first) >= len(wanted) / 2 else "no_post"
