"""Time panels of five 200-word replies, with the model warm. The replies are invented.

python -m benchmarks.prose_speed
"""

import random
import statistics

import moot
from benchmarks.timing import timed

TASK = "Checkout has timed out for one order in ten since Tuesday's release. What is the root cause?"
POSITIONS = [
    "**The connection pool is exhausted**, because the new retry wrapper never hands its connections back.",
    "The root cause is a connection leak in the retry code that shipped on Tuesday.",
    "Root cause: retries hold database connections open until the pool runs dry.",
    "The most likely cause is a missing index on the new `coupon_id` column.",
    "**A slow fraud check** at the payment provider is holding these orders up.",
]
SUBJECTS = ["The dashboard", "The trace of a failed order", "The on-call log", "A replay in staging", "The canary"]
FINDINGS = ["a steady climb in waiting requests", "normal CPU on every host", "no change in traffic", "clean restarts"]
TIMES = ["before the morning peak", "over the last two days", "in both regions", "right after each deploy"]
WORDS = 200


def reply(position: str, draw: random.Random) -> str:
    text = f"## Analysis\n\n{position}\n\n### Evidence\n"
    while len(text.split()) < WORDS:
        text += f"\n- {draw.choice(SUBJECTS)} shows {draw.choice(FINDINGS)} {draw.choice(TIMES)}."
    return f"{text}\n\nLet me know if you would like a patch."


def panel(seed: int) -> list[dict]:
    draw = random.Random(seed)
    # Each panel words its positions anew, so that no pair can come from a cache.
    positions = [f"{position[:-1]}, in {seed + 2} of the traces." for position in POSITIONS]
    return [{"model": f"vendor{seat}/m", "output": reply(each, draw)} for seat, each in enumerate(positions)]


def main() -> None:
    moot.score(TASK, panel(0))
    times = [timed(moot.score, TASK, panel(seed)) for seed in range(1, 21)]
    print(f"median {statistics.median(times):.2f} s   slowest {max(times):.2f} s")


if __name__ == "__main__":
    main()
