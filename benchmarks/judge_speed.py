"""Time the offline judge: one sentence, and then 150 words, against invented evidence.

python -m benchmarks.judge_speed
"""

import statistics
import subprocess
import sys

import moot
from benchmarks.timing import peak_memory, timed

PORTS = ["Vik", "Hella", "Dale", "Solvorn", "Urnes", "Leikanger", "Balestrand", "Aurland", "Undredal", "Fresvik"]
ABOUT_EACH = [
    f"The ferry from {port} was built in {1970 + 3 * n} and has been refitted twice since then. It carries "
    f"{200 + 35 * n} passengers on each crossing, most of whom travel to work or school. In winter the service from "
    f"{port} is cut to {3 + n} departures a day, and tickets are then sold on board."
    for n, port in enumerate(PORTS)
]
PAGE = " ".join(ABOUT_EACH)
OUTPUTS = {
    "supported": "The ferry from {port} was built in {year}.",
    "paraphrased": "Fewer boats leave {port} during the cold months.",
    "contradicted": "The ferry from {port} was built in 1950.",
    "unsupported": "The ferry from {port} has a popular restaurant.",
}


LONG_ANSWER = """Thanks for asking! Here is how the ferries compare:

- The **{0}** ferry dates from {1}, and has had two refits since it was built [1].
- It takes {2} passengers a crossing, and most of them are on their way to work or to school [1].
- In winter, the service from {0} drops to {3} departures a day, and you then buy your ticket on board [1].
- The **{4}** ferry is newer, as it was built in {5}, and it too has been refitted twice [2].
- It has room for {6} passengers, most of whom are also travelling to work or school [2].
- Its winter timetable is cut to {7} sailings a day, with tickets sold on board during that season [2].

So both boats have been refitted twice, and both run a reduced service during the winter months. Let me know if you have
any other questions!"""


def long_answer(n: int) -> str:
    facts = [(PORTS[at], 1970 + 3 * at, 200 + 35 * at, 3 + at) for at in (n, n + 1)]
    return LONG_ANSWER.format(*facts[0], *facts[1])


def judge(output: str, evidence: list[str] | None = None) -> float:
    return timed(moot.judge, "Tell me about the ferry.", output, evidence=evidence or [PAGE])


def main() -> None:
    judge("The model loads here.")
    for name, template in OUTPUTS.items():
        times = [judge(template.format(port=port, year=1970 + 3 * n)) for n, port in enumerate(PORTS)]
        print(f"{name:13} median {1000 * statistics.median(times):4.0f} ms   slowest {1000 * max(times):4.0f} ms")
    passages = [" ".join(ABOUT_EACH[at : at + 2]) for at in range(0, len(PORTS), 2)]
    times = [judge(long_answer(n), passages) for n in range(len(PORTS) - 1)]
    size = f"{len(long_answer(0).split())} words, {len(passages)} passages"
    print(f"{size}: median {statistics.median(times):.2f} s   slowest {max(times):.2f} s")
    program = "import moot; moot.judge('', 'It is late.', evidence='The ferry is late.')"
    seconds = timed(subprocess.run, [sys.executable, "-c", program], check=True)
    print(f"second start  {seconds:.1f} s")
    print(f"peak memory   {peak_memory()}")


if __name__ == "__main__":
    main()
