"""How the time to score one panel grows with its size, up to the stated limits. All the panels are invented.

python -m benchmarks.growth_speed [NAME ...]

Ten times the size may take 14 times as long, and a shape past that exits with 1.
"""

import json
import random
import sys
import time
from collections.abc import Callable

import moot

TARGET_RATIO, RUNS = 14, 3
MODELS = ("alder-1", "birch-2", "cedar-3", "dogwood-4", "elm-5")
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def word(chance: random.Random) -> str:
    return "".join(chance.choices(SYLLABLES, k=4))


def name(chance: random.Random) -> str:
    return f"{word(chance).title()} {word(chance).title()}"


def panel(task: str, outputs: list, **settings: object) -> dict:
    answers = [{"model": MODELS[at % len(MODELS)], "output": output} for at, output in enumerate(outputs)]
    return {"task": task, "answers": answers, **settings}


def records(size: int, chance: random.Random) -> list[dict]:
    truth = {f"field_{at}": chance.choice([word(chance), at, f"{at} kg"]) for at in range(size)}
    return [{key: value if chance.random() < 0.9 else word(chance) for key, value in truth.items()} for _ in MODELS]


def tables(size: int, chance: random.Random) -> list[dict]:
    rows = [{"name": word(chance), "count": at % 7, "currency": "EUR"} for at in range(size)]
    return [{"lines": chance.sample(rows, size - size // 20)} for _ in MODELS]


def lists(size: int, chance: random.Random) -> list[str]:
    items = [word(chance) for _ in range(size)]
    return ["\n".join(f"- {item}" for item in items if chance.random() < 0.98) for _ in MODELS]


def numbers(count: int, chance: random.Random) -> str:
    return ", ".join(str(chance.randrange(10_000)) for _ in range(count))


def explained(chance: random.Random, answer: str) -> str:
    return f"I weighed {' and '.join(word(chance) for _ in range(20))}, in that order.\n\n{answer}"


def advice(chance: random.Random) -> str:
    return f"You should move the {word(chance)} service to {name(chance)}. It is cheaper than the {word(chance)} plan."


def each(size: int, make: Callable[[], object]) -> list:
    return [make() for _ in range(size)]


# By name: the larger size, and what makes a panel of a given size.
SHAPES: dict[str, tuple[int, Callable[[int, random.Random], dict]]] = {
    "fields, compared whole": (20_000, lambda n, r: panel("Extract the form.", records(n, r))),
    "fields, by field": (20_000, lambda n, r: panel("Extract the form.", records(n, r), by_field=True)),
    "fields, as text": (20_000, lambda n, r: panel("Extract it.", list(map(json.dumps, records(n, r))), by_field=True)),
    "rows of a record": (5_000, lambda n, r: panel("Extract the lines.", tables(n, r), by_field=True)),
    "items of a set": (2_000, lambda n, r: panel("List all the parts.", lists(n, r), kind="set")),
    "items of a ranking": (2_000, lambda n, r: panel("Rank the parts.", lists(n, r), kind="ranking")),
    "numbers in 64 lists": (1_700, lambda n, r: panel("What are the readings?", each(64, lambda: numbers(n, r)))),
    "numbers in 64 arrays": (1_700, lambda n, r: panel("The readings?", each(64, lambda: f"[{numbers(n, r)}]"))),
    "lists of numbers": (640, lambda n, r: panel("What are the readings?", each(n, lambda: numbers(100, r)))),
    "different names": (1_000, lambda n, r: panel("Who signed the lease?", each(n, lambda: name(r)))),
    "different amounts": (1_000, lambda n, r: panel("How far?", each(n, lambda: f"{r.randrange(9_999)} km"))),
    "different dates": (
        1_000,
        lambda n, r: panel("When?", each(n, lambda: f"{r.randint(1, 28)} May {r.randint(1700, 2000)}")),
    ),
    "different advice": (1_000, lambda n, r: panel("What should we do about the bill?", each(n, lambda: advice(r)))),
    "different sets": (
        1_000,
        lambda n, r: panel("List all the parts.", each(n, lambda: ", ".join(r.sample(SYLLABLES, 4))), kind="set"),
    ),
    "different records": (
        1_000,
        lambda n, r: panel(
            "Extract it.", each(n, lambda: {"name": name(r), "mass": f"{r.randrange(9_999)} kg"}), by_field=True
        ),
    ),
    "one bare answer": (1_000, lambda n, r: panel("What is the total?", ["42"] * n)),
    "one explained answer": (
        1_000,
        lambda n, r: panel("The total?", each(n, lambda: explained(r, "Final answer: 42"))),
    ),
    "one explained set": (
        1_000,
        lambda n, r: panel("List all the parts.", each(n, lambda: explained(r, "- bolt\n- nut"))),
    ),
    "ratings": (1_000, lambda n, r: panel("Rate it.", each(n, lambda: r.randint(1, 10)), kind="rating")),
}


def seconds(make: Callable[[int, random.Random], dict], size: int) -> float:
    """The least processor time of a few runs. Each has other words, so that no cache helps."""
    times = []
    for run in range(RUNS):
        given = make(size, random.Random(size + run))
        start = time.process_time()
        moot.score(**given)
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    ratios = []
    for shape in sys.argv[1:] or SHAPES:
        size, make = SHAPES[shape]
        small, large = seconds(make, size // 10), seconds(make, size)
        ratios.append(large / small)
        print(
            f"{shape:24}{size // 10:6,}: {small:5.2f} s {size:8,}: {large:5.2f} s {ratios[-1]:7.1f} times", flush=True
        )
    if max(ratios) > TARGET_RATIO:
        sys.exit(f"Past the target of {TARGET_RATIO} times.")


if __name__ == "__main__":
    main()
