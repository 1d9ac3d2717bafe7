"""The output of the commands that give one result for their whole input: as JSON, or as a page."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from moot.cli.flags import OUTPUT
from moot.disk import check_writable, replacing
from moot.errors import UsageError
from moot.extras import require_extra

if TYPE_CHECKING:
    from moot.types.base import Frozen

PageFlag = Annotated[Path | None, Parameter(group=OUTPUT, metavar="OUT", help="Write the result as one page, too.")]
OneJson = Annotated[bool, Parameter(group=OUTPUT, show_default=False, help="Write only the result, as JSON.")]


def print_json(result: "Frozen") -> None:
    """In ASCII, so that it is valid under any locale."""
    print(json.dumps(result.model_dump(mode="json")))


def check_page(html: Path, *in_use: str | Path | None) -> None:
    """Refuse a page that could not be written, before any work is paid for. `in_use` are the command's other files."""
    from moot.files.results import refuse_another_format

    require_extra("report")
    if str(html) == "-":
        raise UsageError("--html takes a file; for standard output, use --json")
    refuse_another_format(html, ".html")
    check_writable(html)
    if html.resolve() in [Path(path).resolve() for path in in_use if path]:
        raise UsageError(f"{html} is already in use in this command; name another file for the page")


def write_page(html: Path, page: str) -> None:
    with replacing(html) as stream:
        stream.write(page)
