"""Untrusted text in Markdown.

GitHub finds mentions, references and emoji after it has parsed the Markdown, so no backslash or entity stops them.
It leaves code alone.
"""

import re
from collections.abc import Sequence

from moot.report.text import as_text, some_names, visible

_NAME_CHARS = 60


def code_span(value: object, limit: int) -> str:
    """Any JSON value as one line of code, cut to `limit` characters."""
    # GitHub's parser takes no long run of backticks for a fence.
    text = re.sub("`{9,}", "````````…", visible(" ".join(as_text(value).split())))
    text = text if len(text) <= limit else f"{text[: limit - 1]}…"
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


def names(agent_ids: Sequence[str]) -> str:
    return some_names(agent_ids, lambda name: code_span(name, _NAME_CHARS))
