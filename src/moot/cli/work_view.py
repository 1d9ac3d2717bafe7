"""Draw tool calls, code, SQL, commands and patches: a line for each, and how the leading ones differ."""

import json
from difflib import unified_diff
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from moot.cli.shell import printable
from moot.cli.terminal import excerpt
from moot.types.consensus import Cluster, Consensus

WORK_KINDS = ("tool_call", "code", "sql", "shell", "diff")
_MOST_RIVALS, _MOST_LINES, _MOST_LINES_COMPARED, _LINE_CHARS = 2, 10, 400, 160
_COLOURS = {"-": "red", "+": "green"}


def headline(value: Any, kind: str | None) -> Any:
    """What stands for a cluster on one line."""
    return "; ".join(_lines(value, kind)) if kind in ("tool_call", "diff") else value


def differences(result: Consensus) -> list[RenderableType]:
    """A short diff from the leading cluster to each of the next."""
    if result.kind not in WORK_KINDS or not result.clusters:
        return []
    leader, *rivals = result.clusters
    return [line for rival in rivals[:_MOST_RIVALS] for line in _diff(leader, rival, result.kind)]


def _diff(leader: Cluster, rival: Cluster, kind: str | None) -> list[Text]:
    ours, theirs = (_lines(each.value, kind)[:_MOST_LINES_COMPARED] for each in (leader, rival))
    changed = [line for line in list(unified_diff(ours, theirs, n=0, lineterm=""))[2:] if line[0] in _COLOURS]
    names = [excerpt(each.representative_id, 50) for each in (leader, rival)]
    shown = [Text(), Text.assemble((f"- {names[0]}", "red"), "  ", (f"+ {names[1]}", "green"))]
    for line in changed[:_MOST_LINES]:
        sign, text = line[0], line[1:_LINE_CHARS]
        indent = " " * (len(text) - len(text.lstrip()))
        shown.append(Text(f"{sign} {indent}{printable(text)}", _COLOURS[sign]))
    if len(changed) > _MOST_LINES:
        shown.append(Text(f"  and {len(changed) - _MOST_LINES} more lines", "dim"))
    return shown if changed else []


def _lines(value: Any, kind: str | None) -> list[str]:
    if kind == "tool_call":
        return sorted(_as_python(call["name"], call["arguments"]) for call in value) or ["no call"]
    lines = [line.rstrip().expandtabs(4) for line in str(value).split("\n") if line.strip()]
    return [line for line in lines if line[0] in "+-" and not line.startswith("--- ")] if kind == "diff" else lines


def _as_python(name: str, arguments: Any) -> str:
    named = sorted(arguments.items()) if isinstance(arguments, dict) else [("input", arguments)]
    return f"{name}({', '.join(f'{key}={json.dumps(each, ensure_ascii=False)}' for key, each in named)})"
