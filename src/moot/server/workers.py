"""Worker processes. Unlike a thread, one can be stopped at any point, and never holds the event loop's GIL."""

import asyncio
import multiprocessing
import os
import pickle
import socket
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

import psutil

from moot.server.refusals import RefusedError, as_refusal
from moot.server.worker import LENGTH, Message, serve

T = TypeVar("T")
Offers = Mapping[str, Callable[..., Awaitable[Any]]]
"""What a job may call with `ask_server`, by name."""

LONG_SECONDS = 2.0
"""A job that has run this long yields the processor to shorter ones."""
LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5)


class _Worker:
    def __init__(self, process: BaseProcess, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._process, self._reader, self._writer = process, reader, writer
        self._handle = psutil.Process(process.pid)
        self.is_demoted = False

    @property
    def is_alive(self) -> bool:
        return not (self._reader.at_eof() or self._writer.is_closing())

    async def run(self, call: Message, offers: Offers) -> Message:
        """The job's result or error."""
        message = await self._exchange(call)
        while message.kind == "call":
            name, arguments = message.content
            try:
                reply = Message("result", await offers[name](*arguments))
            except Exception as error:
                reply = Message("error", as_refusal(error))
            message = await self._exchange(reply)
        return message

    def demote(self) -> None:
        """Lower its priority, which only a privileged process could raise again."""
        self.is_demoted = True
        with suppress(psutil.Error):
            self._handle.nice(self._handle.nice() + LOW_PRIORITY if psutil.POSIX else LOW_PRIORITY)

    def stop(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._handle.kill()
        self._writer.close()

    async def _exchange(self, message: Message) -> Message:
        try:
            self._writer.write(message.to_bytes())
            [size] = LENGTH.unpack(await self._reader.readexactly(LENGTH.size))
            reply: Message = pickle.loads(await self._reader.readexactly(size))
        except (EOFError, ConnectionError):
            raise RefusedError(503, "the process at work on it died, perhaps for lack of memory", 5) from None
        return reply


class Workers:
    """A pool that grows on demand, and keeps up to `idle` workers between jobs. Its callers bound its size."""

    _starter = ThreadPoolExecutor(1, thread_name_prefix="starter")

    def __init__(self, idle: int, *, demotes: bool = True) -> None:
        self._most_idle, self._demotes = idle, demotes
        self._idle: list[_Worker] = []
        self._all: set[_Worker] = set()

    async def run(self, job: Callable[..., T], *arguments: object, offers: Offers | None = None) -> T:
        """Run a module's function in a worker. Cancelling this kills the worker."""
        worker = await self._take()
        demotion = asyncio.get_running_loop().call_later(LONG_SECONDS, worker.demote) if self._demotes else None
        is_reusable = False
        try:
            message = await worker.run(Message("call", (job, arguments)), offers or {})
            is_reusable = not worker.is_demoted
        finally:
            if demotion:
                demotion.cancel()
            if is_reusable and len(self._idle) < self._most_idle:
                self._idle.append(worker)
            else:
                self._stop(worker)
        result: T = message.outcome()
        return result

    def close(self) -> None:
        for worker in list(self._all):
            self._stop(worker)

    def _stop(self, worker: _Worker) -> None:
        self._all.discard(worker)
        worker.stop()

    async def _take(self) -> _Worker:
        while self._idle:
            if (worker := self._idle.pop()).is_alive:
                return worker
            self._stop(worker)
        # If the caller leaves meanwhile, our end closes, and the new process ends on finding that.
        ours, theirs = socket.socketpair()
        try:
            process = await asyncio.get_running_loop().run_in_executor(self._starter, _start, theirs)
            worker = _Worker(process, *await asyncio.open_connection(sock=ours))
        except BaseException:
            ours.close()
            raise
        self._all.add(worker)
        return worker


def _start(connection: socket.socket) -> BaseProcess:
    """Fork from a process that has moot loaded, which takes milliseconds. Windows can only start afresh."""
    os.environ["PYTHONSAFEPATH"] = "1"  # Or a file in the current folder could be imported in place of a real module.
    context: Any = multiprocessing.get_context("forkserver" if psutil.POSIX else "spawn")
    context.set_forkserver_preload(["moot.cli", "moot.server.preload"])
    with connection:
        process: BaseProcess = context.Process(target=serve, args=(connection,))
        process.start()
    return process
