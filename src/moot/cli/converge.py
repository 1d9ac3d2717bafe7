"""`moot converge`."""

import json as json_text
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from moot.cli.flags import GATE, INPUT, MODELS, OUTPUT, Encoding, ModelFlags, ThresholdFlags, listed
from moot.cli.shell import ExitStatus
from moot.errors import UsageError
from moot.user_code import load_function

MustResolve = Annotated[
    bool, Parameter(group=GATE, show_default=False, help="Exit with status 3 if it is not resolved.")
]
Page = Annotated[Path | None, Parameter(group=OUTPUT, metavar="OUT", help="Write the result as one page, too.")]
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
    matcher: Annotated[str | None, Parameter(group=MODELS, metavar="FUNCTION")] = None,
    models: ModelFlags = ModelFlags(),
    must_resolve: MustResolve = False,
    html: Page = None,
    json: OneJson = False,
) -> ExitStatus:
    """Tell whether a discussion has really converged, and what stands in the way.

    Args:
        export: A forum's export, a folder of threads, posts as JSON Lines or CSV, or a transcript. - is standard input.
        question: What was asked. A transcript brings its own.
        since: When it was asked. Older signals do not count.
        relays: The accounts whose bylines are believed. Any other account is one agent.
        matcher: Your own module:function that says whether two signals take one position.
    """
    from moot.api import converging

    if html:
        check_page(html, [Path(export)])
    result, posts, agents = converging.read_discussion(
        export,
        question,
        since,
        None if relays is None else listed(relays),
        encoding,
        thresholds.settings(),
        matcher=load_function("--matcher", matcher),
        llm=models.chat(),
        entailment_model=models.entailment_model,
    )
    if html:
        from moot.disk import replacing
        from moot.report.discussion_page import convergence_page

        with replacing(html) as stream:
            stream.write(convergence_page(result, posts, agents))
    if json:
        print(json_text.dumps(result.model_dump(mode="json")))
    else:
        from moot.cli.discussion_view import show_convergence

        show_convergence(result)
    return ExitStatus.GATE_FAILED if must_resolve and not result.resolved else ExitStatus.DONE


def check_page(html: Path, others: list[Path | None]) -> None:
    """Before any call is paid for."""
    from moot.disk import check_writable
    from moot.extras import require_extra

    require_extra("report")
    check_writable(html)
    if html.resolve() in [path.resolve() for path in others if path]:
        raise UsageError(f"{html} is already in use in this command; name another file for the page")
