"""Time a vote of 50 seats that each take 1 s, warm. The target is 1.5 s, and a median past it exits with 1.

python -m benchmarks.panel_speed
"""

import asyncio
import json
import multiprocessing
import socket
import statistics
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import moot

SEATS, SEAT_SECONDS, TARGET_SECONDS, RUNS = 50, 1.0, 1.5, 5
REPLY = "Six sevens make 42.\nFinal answer: 42"


def blocking_seat(prompt: str) -> str:
    time.sleep(SEAT_SECONDS)
    return REPLY


async def async_seat(prompt: str) -> str:
    await asyncio.sleep(SEAT_SECONDS)
    return REPLY


class SlowModel(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": blocking_seat("")}}
        reply = {"id": "1", "object": "chat.completion", "created": 1, "model": request["model"], "choices": [choice]}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_: object) -> None:
        pass


def serve(listener: socket.socket) -> None:
    server = ThreadingHTTPServer(listener.getsockname(), SlowModel, bind_and_activate=False)
    server.socket = listener
    server.serve_forever()


def timed_vote(panel: moot.Panel) -> float:
    start = time.perf_counter()
    result = panel.vote_sync("What is 6 times 7?")
    seconds = time.perf_counter() - start
    if result.agreement_score != 1:
        sys.exit(f"Not every seat voted: {result.reasons}")
    return seconds


def main() -> None:
    listener = socket.create_server(("127.0.0.1", 0), backlog=2 * SEATS)
    multiprocessing.Process(target=serve, args=(listener,), daemon=True).start()
    chat_seat = {"model": "slow", "base_url": f"http://127.0.0.1:{listener.getsockname()[1]}/v1"}
    medians = []
    for name, seat in {"sync functions": blocking_seat, "async functions": async_seat, "chat seats": chat_seat}.items():
        panel = moot.Panel({f"seat-{number}": seat for number in range(SEATS)})
        first, *warm = (timed_vote(panel) for _ in range(1 + RUNS))
        medians.append(statistics.median(warm))
        print(f"{name:16} median {medians[-1]:.2f} s   slowest {max(warm):.2f} s   first vote {first:.2f} s")
    if max(medians) >= TARGET_SECONDS:
        sys.exit(f"Past the target of {TARGET_SECONDS} s.")


if __name__ == "__main__":
    main()
