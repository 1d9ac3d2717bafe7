"""Results as SARIF 2.1.0, in the form that GitHub's code scanning takes."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from moot.api.results import FailedPanel
from moot.report import outcomes
from moot.report.code_spans import code_span, names
from moot.report.outcomes import Outcome, Outcomes
from moot.types.consensus import Consensus
from moot.types.points import Point
from moot.version import __version__

NO_FILE = "no-file-named"
"""GitHub refuses a whole log for one result that has no file, but does not ask that the file exist."""
MAX_RESULTS = 25_000
"""GitHub refuses a run that has more."""
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"critical": "error", "high": "error", "medium": "warning", None: "warning", "low": "note", "nit": "note"}
_RULES = {
    "finding": "A reviewer reports a fault.",
    "claim": "A claim is disputed, or only one agent makes it.",
    "objection": "A seat objects to what the gate requires.",
    "gate": "The panel's gate did not pass.",
}
_TEXT_CHARS, _NAME_CHARS, _LAST_LINE = 2_000, 200, 2**31 - 1
Json = dict[str, Any]


def to_sarif(results: Outcomes) -> str:
    """Write a SARIF 2.1.0 log, with a result for each finding, claim that is not agreed, objection and failed gate.

    Args:
        results: A `Consensus`, or many, as `score` and `vote_many` give them.

    Returns:
        The log, as JSON. Its run is marked as unsuccessful if a panel could not be scored or missed its quorum.

    >>> import json
    >>> result = moot.score("Review it.", ["- High: `db.py:7` has no timeout."], kind="findings", match="rules")
    >>> [found] = json.loads(moot.to_sarif(result))["runs"][0]["results"]
    >>> found["level"], found["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    ('error', 'db.py')
    """
    listed = outcomes.as_list(results)
    found = [each for result in listed if isinstance(result, Consensus) for each in _results(result)]
    found.sort(key=lambda each: ("error", "warning", "note").index(each["level"]))
    notices = [notice for result in listed for notice in _notices(result)]
    if len(found) > MAX_RESULTS:
        left_out = f"The {len(found) - MAX_RESULTS:,} least grave results are left out."
        notices.append({"level": "warning", "message": _message(left_out)})
    rules = [
        {"id": name, **{field: {"text": about} for field in ("shortDescription", "fullDescription", "help")}}
        for name, about in _RULES.items()
    ]
    is_whole = all(notice["level"] != "error" for notice in notices)
    run = {
        "tool": {"driver": {"name": "moot", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": is_whole, "toolExecutionNotifications": notices}],
        "results": found[:MAX_RESULTS],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _results(result: Consensus) -> Iterator[Json]:
    rule, panel = outcomes.noun_of(result), _panel_named(result)
    points = outcomes.gravest_first(result.points)
    for point in points:
        if rule == "finding":
            yield _result(rule, _LEVELS[point.severity], panel + _about(point), point)
        elif point.standing != "agreed":
            yield _result(rule, "warning" if point.against else "note", panel + _about(point), point)
    reported = {(said.agent_id, said.quote) for point in points for said in point.support}
    for objection in result.objections:
        if (objection.agent_id, objection.quote) not in reported:
            text = f"{panel}Seat {names([objection.agent_id])} objects: {code_span(objection.quote, _TEXT_CHARS)}"
            yield _result("objection", "error" if result.stops_the_pipeline else "warning", text)
    if result.stops_the_pipeline:
        yield _result("gate", "error", panel + code_span(" ".join(result.reasons[:1]), _TEXT_CHARS))


def _about(point: Point) -> str:
    """Viewers show a message as Markdown too, so models' words are set as code."""
    parts = [code_span(point.text, _TEXT_CHARS), f"From {names(outcomes.agents_in(point.support))}."]
    if point.against:
        parts.append(f"Opposed by {names(outcomes.agents_in(point.against))}.")
    if _uri(point.file) is None and (place := outcomes.place_of(point)):
        parts.append(f"Said to be at {code_span(place, _NAME_CHARS)}.")
    return " ".join(parts)


def _result(rule: str, level: str, text: str, point: Point | None = None) -> Json:
    uri = _uri(point.file) if point else None
    line = point.line if point and uri and point.line and 0 < point.line <= _LAST_LINE else 1
    location = {"artifactLocation": {"uri": uri or NO_FILE}, "region": {"startLine": line}}
    result = {"ruleId": rule, "level": level, "message": _message(text), "locations": [{"physicalLocation": location}]}
    figures = {"standing", "severity", "voices", "confidence"}
    return result | ({"properties": point.model_dump(include=figures, exclude_none=True)} if point else {})


def _notices(result: Outcome) -> Iterator[Json]:
    """What keeps an empty log from reading as a clean review."""
    panel = _panel_named(result)
    if isinstance(result, FailedPanel) or result.status == "no_quorum":
        cause = str(result.error) if isinstance(result, FailedPanel) else " ".join(result.reasons[:1])
        text = f"{panel}{outcomes.headline(result)}: {code_span(cause, _TEXT_CHARS)}"
        yield {"level": "error", "message": _message(text)}
    for ballot in outcomes.without_a_vote(result) if isinstance(result, Consensus) else ():
        cause = code_span(outcomes.why_no_vote(ballot), _TEXT_CHARS)
        yield {"level": "warning", "message": _message(f"{panel}Seat {names([ballot.agent_id])} has no vote: {cause}")}


def _panel_named(result: Outcome) -> str:
    return "" if result.id is None else f"Panel {code_span(result.id, _NAME_CHARS)}: "


def _message(text: str) -> Json:
    """Braces would be placeholders (section 3.11.5 of the standard), and brackets a link (3.11.6)."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")}


def _uri(file: str | None) -> str | None:
    """None unless it is a path that stays inside the repository."""
    path = PurePosixPath((file or "").strip().replace("\\", "/"))
    if not path.parts or path.is_absolute() or ".." in path.parts or ":" in path.parts[0] or path.parts[0] == "~":
        return None
    return quote(str(path), errors="replace")
