"""Fit `moot/kinds/values/working/weights.json`, which tells the result of a worked calculation from its steps.

    python -m scripts.fit_working training

`training/workings.jsonl` holds invented, model-labelled replies, each with the number that is its answer.
"""

import math
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.data import rows_of
from moot.kinds.values.working import derived_in
from moot.kinds.values.working.features import features_of
from moot.kinds.values.working.mentions import mentions_in, with_its_rows
from moot.reading.reply import parse_reply
from moot.reading.task import Task
from scripts.conditional_logit import Example, common_features, fit, folds, picks_rightly, save

OUTPUT = Path(__file__).parents[1] / "src/moot/kinds/values/working/weights.json"


def examples_in(folder: Path) -> Iterator[Example]:
    for row in rows_of(folder / "workings.jsonl"):
        task = Task(row["task"])
        for output, value in zip(row["replies"], row["values"], strict=True):
            reply = with_its_rows(parse_reply(output, task))
            mentions = mentions_in(reply, task)
            if right := [at for at, each in enumerate(mentions) if math.isclose(each.size, abs(value))]:
                yield Example(row["task"], features_of(mentions, derived_in(mentions, task), reply, task), right)


def report_held_out(examples: list[Example]) -> None:
    hits = 0
    for rest, held_out in folds(examples):
        weights = fit(rest, common_features(rest))
        hits += sum(picks_rightly(weights, each) for each in held_out)
    print(f"{hits} of {len(examples)} held-out replies")


if __name__ == "__main__":
    found = list(examples_in(Path(sys.argv[1])))
    report_held_out(found)
    save(fit(found, common_features(found)), OUTPUT)
