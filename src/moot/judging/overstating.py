"""Three ways in which a claim says more than a passage that shares its words. The entailment model misses them."""

import re

from moot.reading.task import Task
from moot.text.words import sentences_of

_NOT_SO_TODAY = re.compile(
    r"(?i)\b(?:(?:is|are) (?:still )?(?:considering|being considered|under consideration|planned|proposed)"
    r"|(?:is|are) on the roadmap)\b"
)
_PLAINLY_SO_TODAY = re.compile(r"(?i)\b(?:is|are|has|have|offers?|includes?|supports?)\b")
_LOOKS_AHEAD = re.compile(
    r"(?i)\b(?:consider|plann|plans? to|propos|roadmap|expect|intend|will|may|might|com(?:e|ing)|not)"
)
_ONLY = re.compile(r"(?i)\b(?:but|available|applies|allowed|valid) only (?:for|with|if|when|on|in|to|after) ([^.;]+)")
_FOR_ALL = re.compile(r"(?i)\b(?:for|on|with) (?:all|every|any) \w")
_ALL = re.compile(r"(?i)\b(?:all|every\w*|any\w*|each|always|regardless|both|universal\w*)\b")


def overstatement(claim: str, quote: str, task: Task) -> str | None:
    """Why the quote does not support the claim after all."""
    words = task.content_of(claim)
    nearest = max(sentences_of(quote), key=lambda sentence: len(words & task.content_of(sentence)), default="")
    if _NOT_SO_TODAY.search(nearest) and _PLAINLY_SO_TODAY.search(claim) and not _LOOKS_AHEAD.search(claim):
        return "The evidence says only that it is planned or considered."
    if (condition := _ONLY.search(nearest)) and words.isdisjoint(task.content_of(condition[1])):
        return f'The evidence says that it holds only with a condition: "{condition[1][:100]}".'
    if _FOR_ALL.search(claim) and not _ALL.search(quote):
        return "The evidence does not say that it holds for all."
    return None
