"""How soon the watch suspends a 10% certificate whose error has risen, and how often a sound one. All simulated."""

from pathlib import Path

import numpy as np

from benchmarks.figures import table
from moot.profile.sampling import Report
from moot.profile.watch import find_breach

BOUND, RUNS, LENGTH, SOUND = 0.1, 300, 10_000, 3_000
CHECK_SHARE = 0.05


def tables(_: Path) -> dict[str, str]:
    rows = {"Every outcome": measured(only_checks=False), "Only the 5% drawn for checks": measured(only_checks=True)}
    return {"watch": table(rows, "Reported")}


def measured(*, only_checks: bool) -> dict[str, str]:
    chance = np.random.default_rng(0)

    def run(errors: np.ndarray) -> tuple[np.ndarray, list[Report]]:
        """From each accept's chance of being wrong: which ones were, and what the watch is told."""
        wrong, drawn = chance.random(len(errors)) < errors, chance.random(len(errors)) < CHECK_SHARE
        pairs = zip(wrong.tolist(), drawn.tolist(), strict=True)
        return wrong, [Report(None if only_checks and not check else each, check) for each, check in pairs]

    alarms = [find_breach(run(np.full(LENGTH, BOUND))[1], BOUND) is not None for _ in range(RUNS)]
    cells = {"% of sound runs suspended": f"{100 * np.mean(alarms):.1f}"}
    for error in (0.5, 0.2):
        passed = []
        for _ in range(RUNS):
            wrong, reports = run(np.r_[np.full(SOUND, BOUND), np.full(3 * LENGTH if only_checks else SOUND, error)])
            breach = find_breach(reports, BOUND)
            passed.append(wrong[SOUND : breach.end + 1 if breach else None].sum())
        cells[f"Wrong accepts after a jump to {error:.0%}"] = f"{np.median(passed):.0f} ({max(passed)})"
    return cells
