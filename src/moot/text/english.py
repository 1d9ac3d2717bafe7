"""The English words that reading relies on, in one place. Each is a small, closed class; open classes take a model."""

from moot.text.words import stem, word_set


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


ANSWER_LABELS = _stems(
    """answer verdict decision recommendation conclusion summary result total tl dr tldr bottom line short cause
    diagnosis winner pick choice vote label category classification final correction"""
)
"""A label or heading with one of these announces the answer."""

LABEL_WORDS = ANSWER_LABELS | _stems(
    """root most likely probable main overall quick executive key takeaway take call advice suggestion recommended
    analysis assessment overview finding report review response explanation reasoning rationale background context
    detail step next note caveat evidence incident postmortem update solution option comparison breakdown tip"""
)
"""What headings are made of."""

AUXILIARY = "am|is|are|was|were|do|does|did|can|could|should|will|would|has|have|had|may|must|shall"
"""As alternatives in a pattern."""

TURNS = word_set("but however though although yet still nevertheless nonetheless unfortunately actually except")

UPPER_BOUND = _stems("most max maximum limit cap allowed allow may can deadline latest within ceiling")
LOWER_BOUND = _stems("least min minimum need required require must earliest floor")
"""In a question, these ask for a bound, so that "at most 6" and "6" are one answer to it."""

COURTESIES = (
    "let me know",
    "feel free",
    "happy to",
    "hope th",
    "i hope",
    "here is",
    "here s",
    "here are",
    "if you d like",
)
"""How a sentence opens that claims nothing."""

CATCH_ALLS = word_set("tie draw equal same both neither none other unsure unknown unclear abstain undecided")
"""Options that are seldom chosen, and so do not make a wrong answer less likely to be shared."""


PARTIES = word_set("i me we us you they them he him she her")


EXCLUDING = ("free from", "free of", "rule out", "rules out", "ruled out", "exclude")
"""A lead-in with one of these, as with a negation, lists what is not the answer."""
