"""`moot score`."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter

from moot.cli.exit_status import ExitStatus
from moot.cli.flags import INPUT, OUTPUT, Details, Encoding, File, Json
from moot.cli.user_code import load_function
from moot.types.vocabulary import RISK_ORDER, Match, Risk, Strategy

if TYPE_CHECKING:
    from moot.cli.runner import Output

_SCORING = Group("Scoring", sort_key=2)


def score(
    file: File = None,
    /,
    *,
    options: Annotated[list[str] | None, Parameter(group=INPUT, metavar="A,B")] = None,
    answer_path: Annotated[str | None, Parameter(group=INPUT, metavar="PATH")] = None,
    reader: Annotated[str | None, Parameter(group=INPUT, metavar="FUNCTION")] = None,
    encoding: Encoding = "utf-8",
    strategy: Annotated[Strategy, Parameter(group=_SCORING)] = "independent_vote",
    match: Annotated[Match, Parameter(group=_SCORING)] = "meaning",
    quorum: Annotated[int | None, Parameter(group=_SCORING, metavar="N")] = None,
    entailment_model: Annotated[str | None, Parameter(group=_SCORING, metavar="DIR")] = None,
    symbolic: Annotated[bool, Parameter(group=_SCORING, show_default=False)] = False,
    matcher: Annotated[str | None, Parameter(group=_SCORING, metavar="FUNCTION")] = None,
    json: Json = False,
    details: Details = False,
    fail_on_risk: Annotated[Risk | None, Parameter(group=OUTPUT, metavar="LEVEL")] = None,
) -> ExitStatus:
    """Find each panel's winning answer, how likely it is to be right, and what to do next.

    Args:
        options: The allowed answers, for panels that have none. Part them with commas, or repeat the flag.
        answer_path: Where the answer lies in a JSON reply, such as result.label.
        reader: Your own module:function from a raw reply to its final answer.
        strategy: How votes are counted.
        match: When two answers are the same. Only meaning may load a model.
        quorum: Votes needed. By default, more than half of the seats.
        entailment_model: A folder with an ONNX entailment model, in place of the download.
        symbolic: Compare mathematical expressions by algebra. Needs the symbolic extra.
        matcher: Your own module:function that says whether two answers are the same.
        fail_on_risk: Exit with 3 when any panel's risk is this or worse.
    """
    from moot.api import Scorer
    from moot.cli.runner import run
    from moot.files import read_panels
    from moot.files.cells import read_list

    scorer = Scorer(
        strategy=strategy,
        match=match,
        quorum=quorum,
        answer_path=answer_path,
        entailment_model=entailment_model,
        symbolic=symbolic,
        reader=load_function("--reader", reader),
        matcher=load_function("--matcher", matcher),
    )
    listed = read_list(options[0]) if options and len(options) == 1 else options or []
    return run(
        file,
        read=lambda stream: read_panels(stream, encoding=encoding, options=listed),
        work=scorer.score,
        output=_output(json=json, details=details),
        passes=lambda result: not fail_on_risk or RISK_ORDER[result.false_consensus_risk] < RISK_ORDER[fail_on_risk],
    )


def _output(*, json: bool, details: bool) -> "Output":
    if json:
        from moot.cli.runner import JsonLines

        return JsonLines()
    from moot.cli.consensus_view import ConsensusSummary, draw_consensus
    from moot.cli.terminal import Report

    return Report(draw_consensus, ConsensusSummary(), details=details)
