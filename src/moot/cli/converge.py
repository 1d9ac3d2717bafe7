"""`moot converge`."""

from typing import Annotated

from cyclopts import Parameter

from moot.cli.flags import GATE, INPUT, MODELS, Encoding, ModelFlags, ThresholdFlags, listed
from moot.cli.one_result import OneJson, PageFlag, check_page, print_json, write_page
from moot.cli.shell import ExitStatus
from moot.user_code import load_function

MustResolve = Annotated[
    bool, Parameter(group=GATE, show_default=False, help="Exit with status 3 if it is not resolved.")
]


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
    html: PageFlag = None,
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
        check_page(html, export)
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
        from moot.report.discussion_page import convergence_page

        write_page(html, convergence_page(result, posts, agents))
    if json:
        print_json(result)
    else:
        from moot.cli.discussion_view import show_convergence

        show_convergence(result)
    return ExitStatus.GATE_FAILED if must_resolve and not result.resolved else ExitStatus.DONE
