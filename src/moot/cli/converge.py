"""`moot converge`."""

import json as json_text
from typing import Annotated

from cyclopts import Parameter

from moot.cli.flags import GATE, INPUT, OUTPUT, Encoding, ThresholdFlags, listed
from moot.cli.shell import ExitStatus

MustResolve = Annotated[
    bool, Parameter(group=GATE, show_default=False, help="Exit with status 3 if it is not resolved.")
]
OneJson = Annotated[bool, Parameter(group=OUTPUT, show_default=False, help="Write only the result, as JSON.")]


def converge(
    export: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    question: Annotated[str | None, Parameter(group=INPUT, metavar="TEXT")] = None,
    since: Annotated[str | None, Parameter(group=INPUT, metavar="TIME")] = None,
    relays: Annotated[list[str] | None, Parameter(group=INPUT, metavar="A,B", negative="--no-relays")] = None,
    encoding: Encoding = "utf-8",
    thresholds: ThresholdFlags = ThresholdFlags(),
    must_resolve: MustResolve = False,
    json: OneJson = False,
) -> ExitStatus:
    """Tell whether a discussion has really converged, and what stands in the way.

    Args:
        export: A forum's export, a folder of threads, posts as JSON Lines or CSV, or a transcript. - is standard input.
        question: What was asked. A transcript brings its own.
        since: When it was asked. Older signals do not count.
        relays: The accounts whose bylines are believed. Any other account is one agent.
    """
    from moot.api import converging

    accounts = None if relays is None else listed(relays)
    result = converging.converge(
        export, question, since=since, relays=accounts, encoding=encoding, **thresholds.settings()
    )
    if json:
        print(json_text.dumps(result.model_dump(mode="json")))
    else:
        from moot.cli.discussion_view import show_convergence

        show_convergence(result)
    return ExitStatus.GATE_FAILED if must_resolve and not result.resolved else ExitStatus.DONE
