"""`moot.converge`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, Unpack

from moot.api.engines import local_entailer
from moot.deliberation.camps import Meanings
from moot.deliberation.convergence import Assessor
from moot.errors import InputError, UsageError
from moot.files.posts import posts_of, read_posts
from moot.files.times import read_time
from moot.files.transcript import is_transcript, read_transcript
from moot.models.embeddings import LocalEmbedder
from moot.types.base import clean_text
from moot.types.deliberation import BLIND_FRAME, Setup, Turn
from moot.types.discussion import Convergence, Post, Thresholds, ThresholdSettings

MAX_QUESTION_BYTES = 100_000


def converge(
    source: str | os.PathLike[str] | Mapping[str, Any] | Iterable[Mapping[str, Any]],
    question: str | None = None,
    *,
    since: str | datetime | None = None,
    relays: Sequence[str] | None = None,
    encoding: str = "utf-8",
    **thresholds: Unpack[ThresholdSettings],
) -> Convergence:
    """Has a discussion really converged on the question? `source` is a file, a folder, or their data.

    `relays` are the accounts whose bylines are believed; by default, the one that made most of the posts. A
    deliberation's transcript brings its own question and thresholds.
    """
    try:
        start = None if since is None else read_time(since)
    except ValueError as error:
        raise UsageError(str(error), field="since") from None
    needs_review, given = False, dict(thresholds)
    if isinstance(source, str | os.PathLike) and is_transcript(source):
        setup, turns = read_transcript(source)
        question, given = question or setup.question, setup.thresholds.model_dump() | given
        posts, needs_review = posts_in(setup, turns), bool(setup.contrarians)
    else:
        check_question(question)
        posts = read_posts(os.fspath(source), encoding) if isinstance(source, str | os.PathLike) else posts_of(source)
    accounts = [relays] if isinstance(relays, str) else relays
    question = check_question(question)
    assessor = Assessor(question, local_meanings(question), thresholds_of(given), start, accounts, needs_review)
    return assessor.assess(posts)


def check_question(question: str | None) -> str:
    if not isinstance(question, str) or not question.strip():
        raise UsageError("should be text, and not empty", field="question")
    try:
        return clean_text(question.strip(), MAX_QUESTION_BYTES)
    except ValueError as error:
        raise UsageError(str(error), field="question") from None


def thresholds_of(settings: Mapping[str, Any]) -> Thresholds:
    try:
        return Thresholds.parse(settings)
    except InputError as error:
        raise error.recast(UsageError) from None


def local_meanings(question: str) -> Meanings:
    return Meanings(question, LocalEmbedder(), local_entailer(None))


def posts_in(setup: Setup, turns: Iterable[Turn]) -> list[Post]:
    written = (turn for turn in turns if turn.frame != BLIND_FRAME and turn.text)
    return [turn.as_post(setup.question) for turn in sorted(written, key=lambda turn: turn.number)]
