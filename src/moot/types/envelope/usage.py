"""The tokens that a provider counted, and whether they show that it read only part of the prompt."""

from typing import NamedTuple

import regex

from moot.types.envelope.content import get

_PROMPT_NAMES = ("prompt_tokens", "input_tokens", "prompt_token_count", "prompt_eval_count")
_CACHE_NAMES = ("cache_read_input_tokens", "cache_creation_input_tokens", "cache_write_input_tokens")
# Tokenizers first split text into such pieces, and a token seldom spans two. Some scripts have no spaces to split at.
_PIECE = regex.compile(
    r"""[^\s\p{L}\p{N}]?(?:\p{Han}{4}
                          |[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{1,8}
                          |[\p{L}\p{M}]{1,16}(?:['’]\p{L}{1,2})?)
      | \p{N}{1,4}
      | [^\s\p{L}\p{N}]+""",
    regex.VERBOSE,
)
_FEWEST_TOKENS_A_PIECE = 0.9
_SMALLEST_CUT = 256
"""No context window leaves fewer tokens. A lower count is a placeholder, or only what a cache lacked."""
_WINDOW_STEP, _MOST_TOKENS_OFF_A_STEP = 1024, 3


class Counts(NamedTuple):
    """None is unknown."""

    read: int | None = None
    """The prompt's tokens, cached or not."""
    written: int | None = None
    """The reply's tokens, with those of its reasoning."""


def counts_in(dump: object) -> Counts:
    """The counts in a whole response of any provider."""
    usage = get(dump, "usage") or get(dump, "usage_metadata") or dump
    read = next(filter(None, (_count(usage, name) for name in _PROMPT_NAMES)), 0)
    written = _count(usage, "completion_tokens") or _count(usage, "output_tokens")
    cached_apart = sum(_count(usage, name) for name in _CACHE_NAMES)
    if not _count(usage, "prompt_tokens"):  # Anthropic and Bedrock leave the cache out of their input tokens.
        read += cached_apart
    cached = cached_apart or _count(get(usage, "prompt_tokens_details"), "cached_tokens")
    # What the total holds beyond its two parts is the cache at some gateways, and the reasoning at xAI and Gemini.
    surplus = max(_count(usage, "total_tokens") - read - written, 0) if read else 0
    if cached > read or (cached and cached == surplus):
        read, surplus = read + cached, max(surplus - cached, 0)
    return Counts(read or None, written + surplus or None)


def _count(usage: object, name: str) -> int:
    value = get(usage, name)
    return value if isinstance(value, int) and value > 0 else 0


def fewest_tokens(text: str) -> int:
    """A lower bound on the text's tokens, whatever the model."""
    return int(_FEWEST_TOKENS_A_PIECE * sum(1 for _ in _PIECE.finditer(text)))


def is_a_measure(tokens_read: int | None) -> bool:
    """Whether a server's count says how much of a long prompt it read."""
    return tokens_read is not None and tokens_read >= _SMALLEST_CUT


def cut_in(prompt: str, tokens_read: int | None) -> str | None:
    """Why a reply is no answer to this prompt, if the server counted fewer tokens than the prompt must have."""
    if tokens_read is None or not is_a_measure(tokens_read) or tokens_read >= (least := fewest_tokens(prompt)):
        return None
    return (
        f"the server cut the prompt: it read {tokens_read:,} tokens of at least {least:,}. "
        "Give the model a larger context window, or shorten the prompt"
    )


def cut_in_dump(prompt: str, dump: object) -> str | None:
    """`cut_in`, for a call that the user's code made.

    That code may send part of a prompt on purpose, so the count must also be the size of a context window, or half.
    """
    tokens_read = counts_in(dump).read or 0
    off_a_step = min(tokens_read % _WINDOW_STEP, -tokens_read % _WINDOW_STEP)
    return cut_in(prompt, tokens_read) if off_a_step <= _MOST_TOKENS_OFF_A_STEP else None
