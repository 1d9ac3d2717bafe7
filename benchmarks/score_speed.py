"""Time `moot score`: one panel warm and cold, and the folder's typed panels once and ten times over.

python -m benchmarks.score_speed FOLDER
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

import moot
from benchmarks.data import blind, has_extractor, sets_in
from benchmarks.timing import MOOT, timed


def invented(number: int) -> dict:
    total = 24 * number
    outputs = [f"{total}", f"The answer is {total}.", f"Final answer: {total}", f"\\boxed{{{total}}}", f"{total + 10}"]
    answers = [{"model": f"vendor{seat}/m", "output": output} for seat, output in enumerate(outputs)]
    return {"task": f"How many hours are there in {number} days?", "answers": answers}


def spread(times: list[float], unit: str, scale: int = 1) -> str:
    low, *_, high = statistics.quantiles(times, n=20, method="inclusive")
    return f"{scale * statistics.median(times):.2f} {unit} ({scale * low:.2f} to {scale * high:.2f})"


def run(*arguments: str) -> float:
    return timed(subprocess.run, [*MOOT, *arguments], stdout=subprocess.DEVNULL, check=True)


def time_and_memory(path: Path) -> tuple[float, float]:
    """Memory is the peak of all its processes together, in MB."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([*MOOT, "score", path, "--json"], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
        time.sleep(0.05)
    if process.returncode:
        sys.exit("moot score failed")
    return time.perf_counter() - start, peak / 1e6


def main(data: Path) -> None:
    panels = [invented(number) for number in range(2, 2002)]
    warm = [timed(moot.score, panel["task"], panel["answers"]) for panel in panels]
    print(f"A typed panel of five, warm    {spread(warm, 'ms', 1000)}")
    print(f"moot --help                    {spread([run('--help') for _ in range(20)], 's')}")
    typed = [blind(row) for rows in sets_in(data / "panels").values() if has_extractor(rows[0]) for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "panels.jsonl")
        path.write_text(json.dumps(panels[0]))
        print(f"One typed panel, cold          {spread([run('score', str(path), '--json') for _ in range(20)], 's')}")
        for times in (1, 10):
            path.write_text("".join(json.dumps(panel) + "\n" for panel in typed) * times)
            seconds, megabytes = time_and_memory(path)
            print(f"{f'{len(typed) * times:,} real panels':30} {seconds:.1f} s, peak {megabytes:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
