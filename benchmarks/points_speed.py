"""Time invented panels of five reviews and of five long answers, warm. A median past its target exits with 1.

python -m benchmarks.points_speed
"""

import random
import statistics
import sys
from pathlib import Path

import moot
from benchmarks.timing import timed
from scripts.marked import examples_in

POINTS = Path(__file__).parents[1] / "training/points.txt"
TARGET_SECONDS, RUNS, FINDINGS, WORDS = {"findings": 2, "claims": 10}, 5, 10, 300


def panels(kind: str) -> list[list[str]]:
    """Each reply strings together the marked points of one seat on several tasks. No two panels share any."""
    examples = iter([each for each in examples_in(POINTS) if each.fields[0] == kind])
    found = []
    for _ in range(1 + RUNS):
        replies: list[list[str]] = [[] for _ in range(5)]
        while any(len(own) < FINDINGS if kind == "findings" else len(" ".join(own).split()) < WORDS for own in replies):
            written = next(examples).replies
            for seat, own in enumerate(replies):
                reply = written[seat % len(written)]
                # A seat that reuses another's reply must not be taken for a copy of it.
                ending = " too." if seat >= len(written) else "."
                own += [reply.text[mark.start : mark.end].rstrip(".") + ending for mark in reply.marks]
        lists = ["\n".join(f"- {each}" for each in random.Random(0).sample(own, FINDINGS)) for own in replies]
        found.append(lists if kind == "findings" else [" ".join(own) for own in replies])
    return found


def main() -> None:
    is_late = False
    for kind, target in TARGET_SECONDS.items():
        _, *warm = (timed(moot.score, "Go through it.", replies, kind=kind) for replies in panels(kind))
        print(f"{kind:10} median {statistics.median(warm):.2f} s   slowest {max(warm):.2f} s")
        is_late = is_late or statistics.median(warm) >= target
    if is_late:
        sys.exit("Past the target.")


if __name__ == "__main__":
    main()
