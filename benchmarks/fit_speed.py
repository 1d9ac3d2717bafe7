"""Time a fit on 10,000 simulated panels of 16 agents: reading them, then fitting what was read.

python -m benchmarks.fit_speed
"""

import random
import time

from benchmarks.timing import peak_memory
from moot import RecordedPanel, Scorer
from moot.engine.fitting import Fitter

PANELS, AGENTS = 10_000, 16


def main() -> None:
    chance, fitter = random.Random(0), Fitter(Scorer().engine)
    start = time.perf_counter()
    for _ in range(PANELS):
        answers = [
            {"agent_id": f"a{n}", "output": "0" if chance.random() < 0.3 + n / 40 else str(chance.randint(1, 5))}
            for n in range(AGENTS)
        ]
        fitter.add(RecordedPanel.parse({"answers": answers, "expected": "0"}))
    read = time.perf_counter()
    fitter.fit()
    print(f"reading {read - start:.1f} s   fitting {time.perf_counter() - read:.1f} s")
    print(f"peak memory {peak_memory()}")


if __name__ == "__main__":
    main()
