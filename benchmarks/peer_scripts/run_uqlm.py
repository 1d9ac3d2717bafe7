"""Run uqlm's grouping by meaning, in its own environment: tasks and replies as JSON in, each one's groups out."""

import json
import sys

from uqlm.nli.cluster import SemanticClusterer
from uqlm.nli.nli import NLI

MODEL = "facebook/bart-large-mnli"  # Of the size of uqlm's default, and with its labels in the same order.

clusterer = SemanticClusterer(NLI(nli_model_name=MODEL))
groups = [clusterer.cluster_responses(replies, task)[1] for task, replies in json.load(sys.stdin)]
json.dump([list(map(list, each)) for each in groups], sys.stdout)
