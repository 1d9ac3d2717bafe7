"""Draw one verdict, or a summary of many."""

from typing import get_args

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from moot.cli.drawing import COLOURS, Counts, bullets, card, grid
from moot.cli.terminal import excerpt
from moot.files import Item
from moot.report.text import counted
from moot.types.verdict import Verdict, VerdictLabel

_MAX_CLAIMS = 12
_CHECK_WORDS = {True: ("holds", "green"), False: ("fails", "red"), None: ("unchecked", "yellow")}


def draw(item: Item[object], result: Verdict, /, *, ascii_only: bool) -> RenderableType:
    colour = COLOURS[result.verdict]
    headline = Text.assemble((result.verdict.upper(), f"bold {colour}"), f"   score {result.score:.2f}")
    said = [result.next_step.hint, *result.reasons[1:]] if result.next_step.hint else result.reasons
    # Later reasons that open with a quoted claim would repeat the table.
    shown = [reason for at, reason in enumerate(said) if not at or not reason.startswith('"')]
    return card(item, colour, findings(result), Text(), headline, bullets(shown, colour, ascii_only))


def findings(result: Verdict) -> Table:
    """Claims and checks. Where there are too many claims to show, those that are not supported come first."""
    table = grid(12, gap=2)
    claims = [claim for claim in result.claims if claim.error_type != "cannot_verify"]
    if unchecked := len(result.claims) - len(claims):
        table.add_row(Text("unchecked", "yellow"), f"{counted(unchecked, 'claim')}, for want of evidence")
    if len(claims) > _MAX_CLAIMS:
        claims.sort(key=lambda claim: claim.status == "supported")
    for claim in claims[:_MAX_CLAIMS]:
        quoted = claim.quote and claim.error_type != "unsupported_claim"
        basis = f'evidence[{claim.source}]: "{excerpt(claim.quote, 200)}"' if quoted else excerpt(claim.reason, 200)
        table.add_row(
            Text(claim.status, COLOURS[claim.status]), Group(Text(excerpt(claim.text, 200)), Text(basis, "dim"))
        )
    if rest := claims[_MAX_CLAIMS:]:
        table.add_row("", Text(f"and {counted(len(rest), 'more claim')}", "dim"))
    for check in (*result.checks, *result.criteria):
        table.add_row(
            Text(*_CHECK_WORDS[check.passed]), Text.assemble(f"{check.type}  ", (excerpt(check.detail, 200), "dim"))
        )
    return table


def summary() -> Counts:
    return Counts("output", "judged", {"Verdict": get_args(VerdictLabel)})
