"""moot on a system for which onnxruntime is not built."""

import subprocess
import sys

PROGRAM = """
import sys
sys.modules["onnxruntime"] = None
import moot
from moot.models.embeddings import LocalEmbedder

worded = ["The cache served stale rows.", "Old data came out of the cache.", "A disk was full."]
print(moot.score("How many?", ["4", "four"]).value, moot.score("Why did it fail?", worded, match="rules").status)
for needs_a_model in (
    lambda: moot.score("Why did it fail?", worded),
    lambda: moot.judge("Who built it?", "Acme built it.", evidence="It was built by Acme."),
    lambda: LocalEmbedder()(worded),
):
    try:
        needs_a_model()
    except moot.ModelUnavailableError as error:
        print(error)
"""


def test_rules_work_and_what_needs_a_model_gives_one_message():
    run = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    by_rules, *messages = run.stdout.splitlines()
    assert (by_rules, run.stderr, len(messages), len(set(messages))) == ("4 tie", "", 3, 1)
    assert "pip install onnxruntime" in messages[0] and "--match rules" in messages[0]
