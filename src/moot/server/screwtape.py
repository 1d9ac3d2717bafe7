"""What a program written for Screwtape expects, beyond the library's results."""

from typing import Any

NOT_OFFERED = {
    "mode": "advisory mode",
    "duplicate": "the duplicate check",
    "dedupe": "the duplicate check",
    "export": "receipt export",
    "get_api_key": "billing",
    "buy_pack": "billing",
}
"""Screwtape's features that moot does not have, by the field, path or tool that asks for each."""


def with_consensus_fields(result: dict[str, Any]) -> dict[str, Any]:
    """A vote can be found wrong, but is never `verified`."""
    verification = "failed" if "wrong_by_calculation" in result["reason_codes"] else "judged"
    clusters = [cluster | {"role": "clustering"} for cluster in result["clusters"]]
    is_unsupported = result["agreement_score"] > 0.5 and result["false_consensus_risk"] == "high"
    return result | {"clusters": clusters, "verification": verification, "unsupported_agreement": is_unsupported}


def with_judge_fields(result: dict[str, Any]) -> dict[str, Any]:
    is_proved = result["verdict"] == "pass" and result["engine"] != "llm"
    return result | {"verification": "failed" if result["verdict"] == "fail" else "verified" if is_proved else "judged"}
