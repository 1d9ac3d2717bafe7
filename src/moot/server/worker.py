"""Inside a worker process: run the server's jobs, one at a time, and ask it for what only it has."""

import multiprocessing
import os
import pickle
import signal
import socket
import struct
from contextlib import suppress
from threading import Thread
from typing import Any, BinaryIO, Literal, NamedTuple

from moot.server.refusals import as_refusal

LENGTH = struct.Struct("!Q")
_server: BinaryIO


class Message(NamedTuple):
    """What passes between the server and a worker, either way."""

    kind: Literal["call", "result", "error"]
    content: Any
    """For a call, what is called and its arguments."""

    def to_bytes(self) -> bytes:
        pickled = pickle.dumps(self)
        return LENGTH.pack(len(pickled)) + pickled

    def outcome(self) -> Any:
        if self.kind == "error":
            raise self.content
        return self.content


def serve(connection: socket.socket) -> None:
    """A worker's whole life."""
    global _server
    _server = connection.makefile("rwb")  # type: ignore[assignment]
    # A signal to the whole process group is the server's to act on: it lets the requests in hand finish.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    os.dup2(2, 1)  # Standard output may carry MCP.
    Thread(target=_end_with_server, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            _send(_run(_receive()))


def ask_server(name: str, *arguments: object) -> Any:
    """Call one of the functions that the server offers to the running job."""
    _send(Message("call", (name, arguments)))
    return _receive().outcome()


def _run(call: Message) -> Message:
    job, arguments = call.content
    try:
        return Message("result", job(*arguments))
    except Exception as error:
        return Message("error", as_refusal(error))


def _send(message: Message) -> None:
    _server.write(message.to_bytes())
    _server.flush()


def _receive() -> Message:
    if not (head := _server.read(LENGTH.size)):
        raise EOFError
    message: Message = pickle.loads(_server.read(*LENGTH.unpack(head)))
    return message


def _end_with_server() -> None:
    """A server that is killed cannot stop its workers."""
    server = multiprocessing.parent_process()
    assert server is not None
    server.join()
    os._exit(1)
