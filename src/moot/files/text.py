"""From a path or a stream to numbered lines of text, in bounded memory."""

import codecs
import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO, NamedTuple

import webencodings

from moot.errors import UsageError

Source = str | Path | BinaryIO
"""A path, `-` for standard input, or an open binary stream."""

MAX_ITEM_CHARACTERS = 64_000_000
TOO_LARGE = f"is longer than the limit of {MAX_ITEM_CHARACTERS:,} characters"
BAD_BYTES = "holds bytes that are not valid text; save the file as UTF-8, or name its encoding with --encoding"
BAD_BYTE_MARK = "\udcff"
"""Stands for bytes that did not decode. No valid text holds it, so only the item around it is spoiled."""

CHUNK_BYTES = 65_536
codecs.register_error("moot.mark", lambda error: (BAD_BYTE_MARK, error.end))


class Line(NamedTuple):
    number: int
    text: str
    """Without its line break. Of an oversized line, only the start."""
    oversized: bool = False


def open_source(source: Source) -> AbstractContextManager[BinaryIO]:
    """The source as a binary stream. Only a file opened here is closed on leaving."""
    if source == "-":
        return nullcontext(sys.stdin.buffer)
    if not isinstance(source, str | Path):
        return nullcontext(source)
    try:
        return Path(source).open("rb")
    except OSError as error:
        raise UsageError(f"cannot read {source}: {error.strerror}") from None


def chunks_of(stream: BinaryIO) -> Iterator[bytes]:
    # read1 hands over what has arrived, so a slow producer's items are not held back.
    read = getattr(stream, "read1", stream.read)
    return iter(lambda: read(CHUNK_BYTES), b"")


def decode(chunks: Iterable[bytes], encoding: str) -> Iterator[str]:
    """Text in pieces, with every line break as a line feed. A byte-order mark overrides `encoding`."""
    if webencodings.lookup(encoding) is None:
        raise UsageError(f"{encoding!r} is not a known encoding; try utf-8, utf-16 or windows-1252")
    pieces, _ = webencodings.iter_decode(chunks, encoding, errors="moot.mark")
    line_breaks = io.IncrementalNewlineDecoder(None, translate=True)
    yield from map(line_breaks.decode, pieces)
    yield line_breaks.decode("", final=True)


def split_lines(pieces: Iterable[str]) -> Iterator[Line]:
    """Numbered lines. One that passes the limit is reported at once, and the rest of it is skipped."""
    number, size = 1, 0
    held: list[str] = []
    for piece in pieces:
        for index, part in enumerate(piece.split("\n")):
            if index:
                if size <= MAX_ITEM_CHARACTERS:
                    # Files joined end to end keep their byte-order marks.
                    yield Line(number, "".join(held).removeprefix("\ufeff"))
                number, size, held = number + 1, 0, []
            if size <= MAX_ITEM_CHARACTERS:
                size += len(part)
                held.append(part)
                if size > MAX_ITEM_CHARACTERS:
                    yield Line(number, "".join(held[:2]), oversized=True)
    if 0 < size <= MAX_ITEM_CHARACTERS:
        yield Line(number, "".join(held).removeprefix("\ufeff"))


def read_text(source: Source, limit: int, encoding: str = "utf-8") -> str:
    with open_source(source) as stream:
        content = stream.read(limit + 1)
    if len(content) > limit:
        raise UsageError(f"is larger than the limit of {limit:,} bytes", file=str(source))
    text = "".join(decode([content], encoding))
    if BAD_BYTE_MARK in text:
        line = text.count("\n", 0, text.index(BAD_BYTE_MARK)) + 1
        raise UsageError("holds bytes that are not valid text; save the file as UTF-8", file=str(source), line=line)
    return text
