"""Time the audit of a simulated history of 50 agents on 1,000 tasks, from raw answers.

python -m benchmarks.audit_speed
"""

import random
import time

import moot
from benchmarks.timing import peak_memory

chance = random.Random(0)
panels = []
for _ in range(1_000):
    sources = ["0" if chance.random() < 0.5 + n / 30 else str(chance.randint(1, 5)) for n in range(10)]
    panels.append({"expected": "0", "answers": [{"agent_id": f"a{n}", "output": sources[n % 10]} for n in range(50)]})

start = time.perf_counter()
print(moot.audit(panels).finding)
print(f"{time.perf_counter() - start:.1f} s   {peak_memory()}")
