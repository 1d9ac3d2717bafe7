"""Many items in, one result each out: the loop, output and exit status that commands share."""

import json
import sys
from collections.abc import Callable, Iterable
from contextlib import closing, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, Protocol, TypeVar

from moot.cli.exit_status import ExitStatus
from moot.cli.progress import Progress
from moot.cli.safe_text import printable
from moot.errors import InputError, MootError, UsageError
from moot.files import Item, open_source

T = TypeVar("T")
Result = TypeVar("Result")


class Output(Protocol):
    streams: bool
    """Whether results are written as they come, and so show progress themselves."""

    def add(self, item: Item[Any], result: Item[Any]) -> None:
        """Take an item as it was read, and what came of it."""

    def finish(self) -> None:
        """Write whatever waited for the last item."""


def json_line(result: Item[Any]) -> str:
    fields = {"error": result.error} if result.data is None else result.data.model_dump(mode="json", exclude={"id"})
    return json.dumps({"id": result.id, **fields})


class JsonLines:
    """One line an item, in ASCII so that it reads the same under any locale."""

    streams = True

    def add(self, item: Item[Any], result: Item[Any]) -> None:
        print(json_line(result), flush=True)

    def finish(self) -> None:
        """Every line is already written."""


class ErrorsOnly:
    """For commands that give one result for a whole file: each bad item is reported as it comes."""

    streams = False

    def __init__(self, *, json: bool) -> None:
        self._json = json

    def add(self, item: Item[Any], result: Item[Any]) -> None:
        if result.error and self._json:
            JsonLines().add(item, result)
        elif result.error:
            print(f"moot: left out: {printable(result.error)}", file=sys.stderr)

    def finish(self) -> None:
        """Every error is already written."""


def refuse_overwriting(file: str | None, output: Path) -> None:
    if str(output) == "-":
        raise UsageError("-o takes a file; for standard output, use --json")
    if file not in (None, "-") and output.exists() and Path(str(file)).exists() and output.samefile(str(file)):
        raise UsageError(f"{output} is the input; name another file to write to")


def choose_output(view: str, *, json: bool, details: bool) -> Output:
    """JSON, or the `draw` and `summary` of a module in this package. It is named, so that JSON never loads rich."""
    if json:
        return JsonLines()
    from moot.cli.terminal import Report

    module = import_module(f"moot.cli.{view}")
    return Report(module.draw, module.summary(), details=details)


def run(
    file: str | None,
    *,
    read: Callable[[BinaryIO], Iterable[Item[T]]],
    work: Callable[[T], Result],
    output: Output,
    passes: Callable[[Result], bool] = lambda result: True,
) -> ExitStatus:
    """Do `work` on each item of the file. A bad item is reported and the rest go on; `passes` is the gate."""
    if file is None and sys.stdin.isatty():
        raise UsageError("name a file, or pipe one in; `moot demo` shows an example")
    status = ExitStatus.DONE
    show_progress = sys.stderr.isatty() and not (output.streams and sys.stdout.isatty())
    with open_source("-" if file is None else file) as stream, closing(Progress(stream, show_progress)) as progress:
        for item in read(stream):
            result = _attempt(work, item)
            output.add(item, result)
            progress.advance()
            if result.data is None:
                status = max(status, ExitStatus.ITEMS_FAILED)
            elif not passes(result.data):
                status = ExitStatus.GATE_FAILED
    output.finish()
    return status


def _attempt(work: Callable[[T], Result], item: Item[T]) -> Item[Result]:
    def guarded(data: T) -> Result:
        try:
            return work(data)
        except MootError:
            raise
        except Exception as error:
            # A fault in a user's function, or in moot, should not cost the rest of a long file.
            raise InputError(f"unexpected {type(error).__name__}: {error}") from error

    # What users' functions or libraries print must not end up among the results.
    with redirect_stdout(sys.stderr):
        return item.then(guarded)
