"""`moot doctor`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

from moot.cli.one_result import OneJson, print_json
from moot.cli.shell import ExitStatus, printable

if TYPE_CHECKING:
    from moot.api.checkup import Checkup

FEWEST_USEFUL_VOICES = 2


def doctor(panel: Path = Path("panel.toml"), /, *, json: OneJson = False) -> ExitStatus:
    """Make one cheap call a seat. Say what is wrong, and how independent the seats are. Exit with 1 on a fault.

    Args:
        panel: A TOML file of seats. moot init writes one.
    """
    from moot.api.checkup import check_panel
    from moot.threads import wait_for

    with redirect_stdout(sys.stderr):
        checkup = wait_for(check_panel(panel))
    if json:
        print_json(checkup)
    else:
        print("\n".join(_lines(checkup)))
    return ExitStatus.DONE if checkup.is_sound else ExitStatus.ITEMS_FAILED


def _lines(checkup: "Checkup") -> list[str]:
    lines = []
    for each in checkup.seats:
        if each.problem:
            lines += [f"FAULT {printable(f'{each.seat}: {each.problem}')}"]
            lines += [f"      {each.remedy}"] if each.remedy else []
        else:
            took = f"{each.seconds:.1f} s, cost {'unknown' if each.cost is None else f'{each.cost:.6f}'}"
            lines.append(f"ok    {printable(each.seat)}: {printable(each.model or 'model not stated')}, {took}")
    lines += [f"FAULT the panel: {printable(problem)}" for problem in checkup.problems]
    if checkup.votes:
        voices = checkup.independent_voices
        lines += [
            "",
            f"When they all agree, its {checkup.votes} working votes count as {voices:.1f} independent voices.",
        ]
        lines += [f"  {printable(f'{agent}: {why}')}" for agent, why in checkup.echoes.items()]
        if voices < FEWEST_USEFUL_VOICES:
            lines.append("That is little more than one opinion. Add a model from another vendor.")
        lines.append("This goes by their models and sources. To measure it, run `moot audit` on a history of votes.")
    return lines
