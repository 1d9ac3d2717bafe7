"""`moot.converge`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Unpack

from moot.api.engines import chat_model, local_embedder, local_entailer
from moot.deliberation.camps import Grouper
from moot.deliberation.convergence import Assessor
from moot.deliberation.meanings import Meanings
from moot.errors import InputError, UsageError
from moot.files.posts import posts_of, read_posts
from moot.files.times import read_time
from moot.files.transcript import is_transcript, read_transcript
from moot.types.base import clean_text
from moot.types.deliberation import BLIND_FRAME, Setup, Turn, post_of
from moot.types.discussion import Convergence, Post, Thresholds, ThresholdSettings
from moot.types.protocols import Chat, Matcher

MAX_QUESTION_BYTES = 100_000
PostSource = str | os.PathLike[str] | Mapping[str, object] | Iterable[Mapping[str, object]]


class ReadDiscussion(NamedTuple):
    result: Convergence
    posts: Sequence[Post]
    agents: Sequence[str]
    """Each post's author, as the result names it."""


def converge(
    source: PostSource,
    question: str | None = None,
    *,
    since: str | datetime | None = None,
    relays: Sequence[str] | None = None,
    encoding: str = "utf-8",
    matcher: Matcher | None = None,
    llm: str | Chat | None = None,
    entailment_model: str | Path | None = None,
    **thresholds: Unpack[ThresholdSettings],
) -> Convergence:
    """Tell whether a discussion has settled on one answer, from the `[CONSENSUS]` and `[DISSENT]` tags in its posts.

    Args:
        source: A file or folder of posts, the same data in memory, or a deliberation's transcript.
        question: What is being discussed. Only a transcript brings its own.
        since: Signals from before this time, or with no time, do not count.
        relays: The accounts whose bylines are believed. Any other account is one agent, whatever it signs.
        encoding: The encoding of the files.
        matcher: Your own function that tells whether two signals take one position, in place of the models.
        llm: A chat model for the signals that the local model cannot place, as for `Scorer`.
        entailment_model: The local model, as for `Scorer`.
        **thresholds: What the leading camp needs to resolve: `min_agents` (5), `min_channels` (3), a mean confidence
            of `min_confidence` (0.7), and more than the share `majority` (0.5) of the agents that took a stand.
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
    return read_discussion(
        source,
        question,
        since,
        relays,
        encoding,
        thresholds,
        matcher=matcher,
        llm=llm,
        entailment_model=entailment_model,
    ).result


def read_discussion(
    source: PostSource,
    question: str | None,
    since: str | datetime | None,
    relays: Sequence[str] | None,
    encoding: str,
    thresholds: Mapping[str, object],
    *,
    matcher: Matcher | None = None,
    llm: str | Chat | None = None,
    entailment_model: str | Path | None = None,
) -> ReadDiscussion:
    """`converge`, with the posts that it read."""
    try:
        start = None if since is None else read_time(since)
    except ValueError as error:
        raise UsageError(str(error), field="since") from None
    setup, given = None, dict(thresholds)
    if isinstance(source, str | os.PathLike) and is_transcript(source):
        setup, turns, gaps = read_transcript(source)
        question, given = question or setup.question, setup.reachable_thresholds.model_dump() | given
        posts = posts_in(setup, turns)
    else:
        check_question(question)
        posts, gaps = (
            read_posts(os.fspath(source), encoding) if isinstance(source, str | os.PathLike) else posts_of(source)
        )
    accounts = [relays] if isinstance(relays, str) else list(relays or ())
    question = check_question(question)
    meanings = Meanings(question, local_embedder(), local_entailer(entailment_model))
    assessor = Assessor(Grouper(meanings, matcher, chat_model(llm)), thresholds_of(given), start, accounts, setup)
    return ReadDiscussion(assessor.assess(posts, gaps), posts, assessor.agents_of(posts))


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


def posts_in(setup: Setup, turns: Iterable[Turn]) -> list[Post]:
    written = (turn for turn in turns if turn.frame != BLIND_FRAME and turn.text)
    return [post_of(turn, setup.question) for turn in sorted(written, key=lambda turn: turn.number)]
