"""Untrusted text in Markdown.

GitHub finds mentions, references and emoji after it has parsed the Markdown, so no backslash or entity stops them.
It leaves code alone.
"""

import json
import re
from collections.abc import Sequence

from moot.report.text import visible

_MOST_NAMES, _NAME_CHARS = 12, 60


def code_span(value: object, limit: int) -> str:
    """Any JSON value as one line of code, cut to `limit` characters."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    # GitHub's parser takes no long run of backticks for a fence.
    text = re.sub("`{9,}", "````````…", visible(" ".join(text.split())))
    text = text if len(text) <= limit else f"{text[: limit - 1]}…"
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


def names(agent_ids: Sequence[str]) -> str:
    more = f" and {len(agent_ids) - _MOST_NAMES:,} more" if len(agent_ids) > _MOST_NAMES else ""
    return ", ".join(code_span(name, _NAME_CHARS) for name in agent_ids[:_MOST_NAMES]) + more
