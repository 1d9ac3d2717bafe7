"""Time the offline judge: a one-sentence answer against a page of invented evidence.

python -m benchmarks.judge_speed
"""

import resource
import statistics
import subprocess
import sys
import time

import moot

PORTS = ["Vik", "Hella", "Dale", "Solvorn", "Urnes", "Leikanger", "Balestrand", "Aurland", "Undredal", "Fresvik"]
PAGE = " ".join(
    f"The ferry from {port} was built in {1970 + 3 * n} and has been refitted twice since then. It carries "
    f"{200 + 35 * n} passengers on each crossing, most of whom travel to work or school. In winter the service from "
    f"{port} is cut to {3 + n} departures a day, and tickets are then sold on board."
    for n, port in enumerate(PORTS)
)
OUTPUTS = {
    "supported": "The ferry from {port} was built in {year}.",
    "paraphrased": "Fewer boats leave {port} during the cold months.",
    "contradicted": "The ferry from {port} was built in 1950.",
    "unsupported": "The ferry from {port} has a popular restaurant.",
}


def judge(output: str) -> float:
    start = time.perf_counter()
    moot.judge("Tell me about the ferry.", output, evidence=[PAGE])
    return time.perf_counter() - start


def main() -> None:
    judge("The model loads here.")
    for name, template in OUTPUTS.items():
        times = [judge(template.format(port=port, year=1970 + 3 * n)) for n, port in enumerate(PORTS)]
        print(f"{name:13} median {1000 * statistics.median(times):4.0f} ms   slowest {1000 * max(times):4.0f} ms")
    start = time.perf_counter()
    program = "import moot; moot.judge('', 'It is late.', evidence='The ferry is late.')"
    subprocess.run([sys.executable, "-c", program], check=True)
    print(f"second start  {time.perf_counter() - start:.1f} s")
    print(f"peak memory   {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2:.2f} GB")


if __name__ == "__main__":
    main()
