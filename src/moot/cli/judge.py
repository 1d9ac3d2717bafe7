"""`moot judge`."""

from typing import Annotated

from cyclopts import Parameter

from moot.cli.exit_status import ExitStatus
from moot.cli.flags import OUTPUT, Details, Encoding, Json, ModelFlags


def judge(
    file: Annotated[str | None, Parameter(help="JSON or JSON Lines. Standard input when it is - or left out.")] = None,
    /,
    *,
    encoding: Encoding = "utf-8",
    models: ModelFlags = ModelFlags(),
    json: Json = False,
    details: Details = False,
    gate: Annotated[bool, Parameter(group=OUTPUT, show_default=False)] = False,
) -> ExitStatus:
    """Check each agent_output against its evidence, criteria and checks.

    Args:
        gate: Exit with 3 when any verdict is not pass.
    """
    from moot.api.judging import examiner
    from moot.cli.runner import choose_output, run
    from moot.files import read_items
    from moot.types.verdict import Submission

    return run(
        file,
        read=lambda stream: (item.then(Submission.parse) for item in read_items(stream, encoding=encoding)),
        work=examiner(llm=models.chat(), entailment_model=models.entailment_model).judge,
        output=choose_output("verdict_view", json=json, details=details),
        passes=lambda result: not gate or result.verdict == "pass",
    )
