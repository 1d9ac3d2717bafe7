"""How likely a model found its own final answer."""

import math
from collections.abc import Sequence

from moot.models.chat_response import Token
from moot.panel.reply_form import place_of_answer, read_form, whole_object
from moot.panel.review_form import as_review
from moot.reading.final_answer import find_marked
from moot.reading.no_vote import without_thinking


def answer_logprob(text: str, tokens: Sequence[Token], options: Sequence[str]) -> float | None:
    """The sum over the tokens that spell the answer. None where they cannot be told from the rest."""
    text = text.strip()
    if not tokens or (place := _place_in(text, options)) is None:
        return None
    # Some servers also list the tokens of hidden reasoning, and the end token.
    offset = b"".join(token.spelling for token in tokens).rfind(_encoded(text))
    if offset < 0:
        return None
    start, end = offset + len(_encoded(text[: place.start])), offset + len(_encoded(text[: place.stop]))
    logprobs, position = [], 0
    for token in tokens:
        if position < end and position + len(token.spelling) > start:
            logprobs.append(token.logprob)
        position += len(token.spelling)
    total = sum(logprobs)
    return min(total, 0.0) if start < end and math.isfinite(total) else None


def _place_in(text: str, options: Sequence[str]) -> slice | None:
    if form := read_form(text):
        return place_of_answer(text, form.answer)
    if review := as_review(whole_object(text)):
        return place_of_answer(text, review["answer"]) if review.get("answer") else None
    visible = (without_thinking(text) or "").strip()
    if not visible or not text.endswith(visible):
        return None
    hidden = len(text) - len(visible)
    if marked := find_marked(visible):
        answer = str(marked.answer)
        start = visible.rfind(answer, 0, marked.end)
        return slice(hidden + start, hidden + start + len(answer)) if start >= 0 else None
    is_bare = visible in options or len(visible.split()) == 1
    return slice(hidden, len(text)) if is_bare else None


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
