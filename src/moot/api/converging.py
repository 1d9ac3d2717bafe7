"""`moot.converge`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Unpack

from moot.api.engines import local_embedder, local_entailer
from moot.deliberation.camps import Meanings
from moot.deliberation.convergence import Assessor
from moot.errors import InputError, UsageError
from moot.files.posts import posts_of, read_posts
from moot.files.times import read_time
from moot.files.transcript import is_transcript, read_transcript
from moot.types.base import clean_text
from moot.types.deliberation import BLIND_FRAME, Setup, Turn, post_of
from moot.types.discussion import Convergence, Post, Thresholds, ThresholdSettings

MAX_QUESTION_BYTES = 100_000


def converge(
    source: str | os.PathLike[str] | Mapping[str, object] | Iterable[Mapping[str, object]],
    question: str | None = None,
    *,
    since: str | datetime | None = None,
    relays: Sequence[str] | None = None,
    encoding: str = "utf-8",
    **thresholds: Unpack[ThresholdSettings],
) -> Convergence:
    """Tell whether a discussion has settled on one answer, from the `[CONSENSUS]` and `[DISSENT]` tags in its posts.

    Args:
        source: A file or folder of posts, the same data in memory, or a deliberation's transcript.
        question: What is being discussed. Only a transcript brings its own.
        since: Signals from before this time, or with no time, do not count.
        relays: The accounts whose bylines are believed. Any other account is one agent, whatever it signs.
        encoding: The encoding of the files.
        **thresholds: What the leading camp needs to resolve: `min_agents` (5), `min_channels` (3), a mean confidence
            of `min_confidence` (0.7), and more than the share `majority` (0.5) of the standing signals and dissents.
            `min_threads` (10) bears only on the score. A transcript brings its own defaults.

    Returns:
        The score, the camps, the dissent, and what is still missing. An incomplete export does not resolve.

    Raises:
        InputError: A post is malformed.
        UsageError: The question is missing, a setting is wrong, or the source cannot be read.
        ModelUnavailableError: A local model cannot be loaded.

    >>> posts = [{"agent": name, "channel": name, "body": "[CONSENSUS] Adopt Postgres."} for name in ("ann", "bo")]
    >>> moot.converge(posts, "Which database should we adopt?").missing[0]
    'The leading camp has 2 of the 5 agents needed.'
    """
    try:
        start = None if since is None else read_time(since)
    except ValueError as error:
        raise UsageError(str(error), field="since") from None
    needs_review, given = False, dict(thresholds)
    if isinstance(source, str | os.PathLike) and is_transcript(source):
        setup, turns, gaps = read_transcript(source)
        question, given = question or setup.question, setup.thresholds.model_dump() | given
        posts, needs_review = posts_in(setup, turns), bool(setup.contrarians)
    else:
        check_question(question)
        posts, gaps = (
            read_posts(os.fspath(source), encoding) if isinstance(source, str | os.PathLike) else posts_of(source)
        )
    accounts = [relays] if isinstance(relays, str) else list(relays or ())
    question = check_question(question)
    assessor = Assessor(question, local_meanings(question), thresholds_of(given), start, accounts, needs_review)
    return assessor.assess(posts, gaps)


def check_question(question: str | None) -> str:
    if not isinstance(question, str) or not question.strip():
        raise UsageError("should be text, and not empty", field="question")
    try:
        return clean_text(question.strip(), MAX_QUESTION_BYTES)
    except ValueError as error:
        raise UsageError(str(error), field="question") from None


def thresholds_of(settings: Mapping[str, object]) -> Thresholds:
    try:
        return Thresholds.parse(settings)
    except InputError as error:
        raise error.recast(UsageError) from None


def local_meanings(question: str) -> Meanings:
    return Meanings(question, local_embedder(), local_entailer(None))


def posts_in(setup: Setup, turns: Iterable[Turn]) -> list[Post]:
    written = (turn for turn in turns if turn.frame != BLIND_FRAME and turn.text)
    return [post_of(turn, setup.question) for turn in sorted(written, key=lambda turn: turn.number)]
