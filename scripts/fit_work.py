"""Fit the coefficients in `moot/tally/nearness.py`.

    python -m scripts.fit_work FOLDER

FOLDER holds JSON Lines files of panels of tool calls, code, SQL or patches, each panel with `truth.correct`: one flag
an answer. Random sub-panels of several sizes are drawn from each file.
"""

import sys
from pathlib import Path

from benchmarks.data import sets_in
from benchmarks.work import fit_support, kind_of, sub_panels, supports
from moot.tally.nearness import Support


def main(folder: Path) -> None:
    examples: dict[str, list] = {}
    for panels in sets_in(folder).values():
        kind = kind_of(panels)
        examples.setdefault(kind, []).append(supports(sub_panels(panels), kind))

    def fitted(sets: list) -> Support:
        return Support(*(round(float(value), 2) for value in fit_support(sets)))

    print("COEFFICIENTS =", {kind: fitted(sets) for kind, sets in sorted(examples.items())})
    print("ANY_WORK =", fitted([each for sets in examples.values() for each in sets]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
