"""Run DSPy's `majority`, in its own environment: lists of replies as JSON in, the place of each pick out."""

import json
import sys

import dspy

picks = []
for replies in json.load(sys.stdin):
    completions = [{"seat": seat, "answer": reply} for seat, reply in enumerate(replies)]
    picks.append(dspy.majority(completions, field="answer").seat)
json.dump(picks, sys.stdout)
