"""The input, output and handling of bad items that commands share."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, closing, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Protocol, TypeVar

from moot.cli.progress import Progress
from moot.cli.shell import ExitStatus, say
from moot.errors import UsageError
from moot.files import Item, open_source

if TYPE_CHECKING:
    from moot.cli.gist import Gist

T = TypeVar("T")
Result = TypeVar("Result")


class Output(Protocol):
    streams: bool
    """Whether results are written as they come, and so show progress themselves."""

    def add(self, item: Item[object], result: Item[Any]) -> None:
        """Take an item as it was read, and what came of it."""

    def add_gist(self, gist: "Item[Gist]") -> bool:
        """Take just the gist of a result, if that is enough. Otherwise it is to be given in full."""
        return False

    def finish(self) -> None:
        """Write whatever waited for the last item."""


def json_line(result: Item[Any]) -> str:
    if result.data is None:
        return json.dumps({"id": result.id, "error": result.error})
    # pydantic is several times quicker, but puts spaces after commas and colons only where it breaks lines.
    lines = result.data.model_dump_json(exclude={"id"}, ensure_ascii=True, indent=0)
    fields = lines[1:].replace(",\n", ", ").replace("\n", "")
    return f'{{"id": {json.dumps(result.id)}, {fields}'


class JsonLines(Output):
    """One line an item, in ASCII so that it reads the same under any locale."""

    streams = True

    def add(self, item: Item[object], result: Item[Any]) -> None:
        print(json_line(result), flush=True)

    def finish(self) -> None:
        """Every line is already written."""


def refuse_overwriting(file: str | None, output: Path) -> None:
    if str(output) == "-":
        raise UsageError("-o takes a file; for standard output, use --json")
    try:
        source = os.fstat(sys.stdin.fileno()) if file is None or file == "-" else Path(file).stat()
        is_input = os.path.samestat(source, output.stat())
    except OSError:
        return
    if is_input:
        raise UsageError(f"{output} is the input; name another file to write to")


def choose_output(view: str, *, json: bool, details: bool, format: str | None = None) -> Output:
    """JSON, a document, or the `draw` and `summary` of a module here. It is named, so that JSON never loads rich."""
    if format and json:
        raise UsageError("--format and --json both write to standard output; give one")
    if format:
        from moot.cli.documents import Document

        return Document(format)
    if json:
        return JsonLines()
    from moot.cli.terminal import Report

    module = import_module(f"moot.cli.{view}")
    return Report(module.draw, module.summary(), details=details)


def choose_page(path: Path | None, output: Path | None, *inputs: str | None) -> Output | None:
    """Whatever would keep the page of `--html` from being written shows here, before any work is paid for."""
    if path is None:
        return None
    from moot.cli.documents import Page
    from moot.cli.one_result import check_page

    check_page(path, output)
    for name in inputs:
        refuse_overwriting(name, path)
    return Page(path)


def open_input(file: str | None) -> AbstractContextManager[BinaryIO]:
    if file is None and sys.stdin.isatty():
        raise UsageError("name a file, or pipe one in; `moot demo` shows an example")
    return open_source("-" if file is None else file)


def gather(
    file: str | None, *, read: Callable[[BinaryIO], Iterable[Item[T]]], take: Callable[[T], object], json: bool
) -> ExitStatus:
    """For commands that give one result for a whole file. A bad item is reported and left out."""
    status = ExitStatus.DONE
    with open_input(file) as stream, closing(Progress(stream, streams=False)) as progress:
        for item in read(stream):
            # What users' functions or libraries print must not end up among the results.
            with redirect_stdout(sys.stderr):
                result = attempt(take, item)
            progress.advance()
            if result.error and json:
                print(json_line(result), flush=True)
            elif result.error:
                say(f"left out: {result.error}")
            status = ExitStatus.ITEMS_FAILED if result.error else status
    return status


def attempt(work: Callable[[T], Result], item: Item[T]) -> Item[Result]:
    try:
        return item.then(work)
    except (Exception, SystemExit) as error:
        # A fault in a user's function, or in moot, should not cost the rest of a long file.
        return item.failed(f"unexpected {type(error).__name__}: {error}")
