"""Run crowd-kit's Dawid-Skene, in its own environment: votes as JSON in, a pick a task out."""

import json
import sys

import pandas
from crowdkit.aggregation import DawidSkene, OneCoinDawidSkene

job = json.load(sys.stdin)
votes = pandas.DataFrame(job["votes"], columns=["task", "worker", "label"])
if job["one_coin"]:  # It takes no gold labels.
    picks = OneCoinDawidSkene(n_iter=100).fit_predict(votes)
else:
    gold = pandas.Series(dict(job["gold"])).rename_axis("task") if job["gold"] else None
    picks = DawidSkene(n_iter=100).fit_predict(votes, gold)
json.dump([(int(task), label) for task, label in picks.items()], sys.stdout)
