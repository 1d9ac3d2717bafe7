"""Invented requests for the API's description, by path and summary. Each succeeds as it stands, on a new server."""

from typing import Any

_SEATS = "How many seats has the ferry?"
_EVIDENCE = ["The ferry has 450 seats."]


def _answers(*outputs: object) -> list[dict[str, object]]:
    models = ("alder-1", "birch-2", "cedar-3")
    return [{"agent_id": model, "model": model, "output": each} for model, each in zip(models, outputs, strict=True)]


EXAMPLES: dict[str, dict[str, dict[str, Any]]] = {
    "/v1/consensus": {
        "One answer in three wordings": {
            "task": _SEATS,
            "answers": _answers("450", "It has 450 seats.", "Four hundred and fifty."),
        },
        "Records, field by field": {
            "task": "Read the invoice.",
            "kind": "record",
            "answers": _answers({"total": 120, "days": 30}, {"total": 120, "days": 30}, {"total": 120, "days": 60}),
        },
        "Kept for a day, and learnt from": {
            "task": _SEATS,
            "answers": _answers("450", "450", "540"),
            "panel": "ferries",
            "retain": True,
        },
    },
    "/v1/judge": {
        "A claim against evidence": {"task": _SEATS, "agent_output": "The ferry has 540 seats.", "evidence": _EVIDENCE},
        "Arithmetic": {"task": "What is 17 * 24?", "agent_output": "17 * 24 = 408"},
    },
    "/v1/settle": {
        "Evidence overrules the vote": {
            "task": _SEATS,
            "answers": _answers("540", "540", "450"),
            "evidence": _EVIDENCE,
        },
    },
    "/v1/audit": {
        "Two agents that err together": {
            "data": [{"answers": _answers(n, n + n % 2, n + n % 2), "expected": n} for n in range(12)]
        },
    },
    "/v1/converge": {
        "A discussion with an objection": {
            "question": "Should we move the queue to Postgres?",
            "posts": [
                {"agent": "ada", "body": "[CONSENSUS] Move it to Postgres: we already run it, and the load is small."},
                {"agent": "bo", "body": "I disagree. Nobody has measured the load at the end of the month."},
            ],
        },
    },
}

TO_TRY = (
    "How many days does a customer have to return a mattress?",
    [
        ("alder-large", "Customers have **30 days** to return a mattress."),
        ("alder-large", "The return window is 30 days."),
        ("alder-large", "Thirty days from delivery."),
        ("birch-2", "Mattresses have their own trial period, so the answer is 100 days."),
        ("cedar-mini", "100 days"),
    ],
)
"""For the console: an invented task, and each reply with its model."""
