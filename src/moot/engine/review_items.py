"""Lay a scored panel out for a person to label."""

import json
import random
from collections.abc import Callable

from moot.reading.task import Task
from moot.types.consensus import Cluster, Consensus
from moot.types.envelope import without_envelope
from moot.types.panel import RecordedPanel
from moot.types.review import Choice, ReviewItem

MOST_CHARS = 50_000


def review_item(
    panel: RecordedPanel, result: Consensus, label_of: Callable[[Cluster | None], object], *, is_check: bool
) -> ReviewItem:
    """`label_of` gives the label for a cluster, or with None for a record that was put together from several."""
    is_new = bool(result.fields) and isinstance(result.value, dict) and result.assembled
    winner = next((each for each in result.clusters if each.value == result.value), None)
    options = {
        each.value: f"{each.value}. {each.text}" for each in Task(panel.task).options if each.value == each.label
    }
    choices = [
        Choice(
            answer=_as_text(options.get(str(cluster.value), cluster.value)),
            reply=_reply(cluster),
            agent_ids=cluster.agent_ids,
            is_winner=result.status != "tie" and cluster is (winner if winner or is_new else result.clusters[0]),
            expected=label_of(cluster),
        )
        for cluster in result.clusters
    ]
    if is_new and winner is None:
        choices.insert(0, Choice(answer=_as_text(result.value), is_winner=True, expected=label_of(None)))
    if is_check:
        random.shuffle(choices)
    return ReviewItem(task=_as_text(panel.task), choices=tuple(choices), is_check=is_check, reason=result.reasons[0])


def _reply(cluster: Cluster) -> str | None:
    reply = without_envelope(cluster.representative)
    return _as_text(reply.strip()) if isinstance(reply, str) and reply.strip() not in ("", str(cluster.value)) else None


def _as_text(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
    rest = len(text) - MOST_CHARS
    return f"{text[:MOST_CHARS]}\n[and {rest:,} more characters]" if rest > 0 else text
