"""Time a deliberation of 43 scripted agents over 6 frames, model loading included. The script is invented.

python -m benchmarks.deliberation_speed
"""

import tempfile
import time
from pathlib import Path

import moot
from benchmarks.timing import peak_memory

REASONS = ["the ledger needs row locks", "the team runs it", "audits need history", "costs are known", "backups work"]
OPENINGS = ["Billing should use Postgres", "Use Postgres for billing", "Move billing to Postgres"]


def agent(number):
    def reply(prompt):
        reason = REASONS[number % len(REASONS)]
        if prompt.phase == "blind":
            return "Postgres" if number % 4 else "MySQL"
        if prompt.frame < 5:
            return f"For billing, what matters about the database is that {reason}. " * 10
        text = "Billing should use MySQL" if number % 10 == 9 else OPENINGS[number % len(OPENINGS)]
        confidence = "high" if prompt.frame > 5 else "medium"
        return f"[CONSENSUS] {text}, because {reason}.\nConfidence: {confidence}"

    return reply


with tempfile.TemporaryDirectory() as folder:
    started = time.perf_counter()
    result = moot.deliberate(
        {f"agent-{number}": agent(number) for number in range(43)},
        "Which database should billing use?",
        frames=6,
        memory=folder,
        transcript=Path(folder, "run.jsonl"),
    )
    seconds = time.perf_counter() - started
camps = [len(camp.agents) for camp in result.convergence.camps]
print(f"{len(result.frames)} frames, {result.stopped}, camps {camps}: {seconds:.1f} s, peak {peak_memory()}")
