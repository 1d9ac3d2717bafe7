"""Measure moot beside its peers. docs/measurements.md describes the data folder and the method."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

from benchmarks import discussions, gates, judging, packages, points, voting, watch, work

SPEED_SCRIPTS = (
    "score",
    "prose",
    "growth",
    "points",
    "judge",
    "fit",
    "audit",
    "panel",
    "deliberation",
    "server",
    "proxy",
)
PARTS = ("voting", "packages", "watch", "work", "gates", "points", "discussions", "judging", "speed")


def speed(data: Path) -> dict[str, str]:
    def output(name: str) -> str:
        arguments = [str(data)] if name == "score" else []
        return subprocess.check_output([sys.executable, "-m", f"benchmarks.{name}_speed", *arguments], text=True)

    return {f"{name}-speed": f"```text\n{output(name)}```" for name in SPEED_SCRIPTS}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--peers", type=Path, help="a folder with an environment for each of crowd-kit, dspy and uqlm")
    parser.add_argument("--page", type=Path, help="a page whose marked tables are rewritten")
    given = parser.parse_args()
    if not (given.data / "panels").is_dir() or not set(given.parts) <= set(PARTS):
        parser.error(f"name a folder that holds the data sets, and then any of {', '.join(PARTS)}")
    makers = {
        "voting": lambda data: voting.tables(data, given.peers),
        "packages": lambda data: packages.tables(data, given.peers),
        "watch": watch.tables,
        "work": work.tables,
        "gates": gates.tables,
        "points": points.tables,
        "discussions": discussions.tables,
        "judging": judging.tables,
        "speed": speed,
    }
    for part in given.parts or PARTS:
        for name, table in makers[part](given.data).items():
            print(f"{name}\n\n{table}\n", flush=True)
            if given.page:
                before, _, after = re.split(rf"(?s)(<!-- {name} -->.*?<!-- end -->)", given.page.read_text())
                given.page.write_text(f"{before}<!-- {name} -->\n{table}\n<!-- end -->{after}")


if __name__ == "__main__":
    main()
