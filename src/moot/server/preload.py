"""Imported by the process that workers are forked from, so that each starts with the slow imports done.

Nothing here may load a model: a model's threads do not survive a fork.
"""

import json

from moot.batch.cores import collect_less_often
from moot.server import jobs

_INVENTED_PANELS = (
    ("What is 6 times 7?", ["The answer is **42**.", "6 x 7 = 42"]),
    ("How far is it?", ["It is 3 km. That is far.", "3000 metres"]),
    ("When did it open?", ["3 March 2021", "March 3rd, 2021"]),
)

for task, answers in _INVENTED_PANELS:
    body = json.dumps({"task": task, "answers": answers, "match": "rules"}).encode()
    jobs.answer(jobs.Call("consensus", body, max_answers=2))
collect_less_often()  # Walking every object would also copy the memory that the workers share.
