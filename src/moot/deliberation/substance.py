"""Whether a synthesis says anything."""

import re
from functools import lru_cache

from moot.deliberation.meanings import Meanings
from moot.text.words import ENGLISH, stem, word_set, words_of

_stem = lru_cache(maxsize=65_536)(stem)
ABOUT_TALKING = frozenset(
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
_CONDITION = re.compile(
    r"(?i)^[^.;]*\b(?:only (?:if|when|after|once)|provided that|on condition|as long as|unless)\b"
    r"|.*[.;] (?:but )?only (?:if|when|after|once)\b"
)


def content_words(text: str) -> frozenset[str]:
    return frozenset(_stem(word) for word in set(words_of(text)) if word.lower() not in ENGLISH.function_words)


def why_empty(synthesis: str, meanings: Meanings) -> str | None:
    """Why the synthesis is no answer to the question, if it is none."""
    if fault := _by_its_words(synthesis, meanings.question):
        return fault
    takes_no_side = meanings.side_of(synthesis) == "takes_no_side"
    return "is a platitude: it takes no side on the question" if takes_no_side else None


def _by_its_words(synthesis: str, question: str) -> str | None:
    """ "Adopt Postgres" does answer "Should we adopt Postgres?"."""
    if words_of(synthesis) in (["yes"], ["no"]):
        return None
    if _UNDECIDED.match(synthesis):
        return "says that nothing is decided"
    said, asked = content_words(synthesis), content_words(question)
    evasive = (said - asked) & _EVASIVE
    own = said - asked - ABOUT_TALKING - _EVASIVE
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
