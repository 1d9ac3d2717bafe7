"""What lies around a file's content: gzip, or the container of a workbook or of Parquet."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, BinaryIO, Literal

from moot.errors import UsageError
from moot.files.text import CHUNK_BYTES, chunks_of

Format = Literal["text", "gzip", "xlsx", "parquet"]

ALWAYS_UNPACKED_BYTES = 100_000_000
MAX_EXPANSION = 200
_SIGNATURES: dict[bytes, Format] = {b"\x1f\x8b": "gzip", b"PK\x03\x04": "xlsx", b"PAR1\x15": "parquet"}


def unpack(stream: BinaryIO) -> tuple[Format, Iterator[bytes]]:
    """The format of the content, and its bytes, with any gzip taken off."""
    found, chunks = _identify(chunks_of(stream))
    return _identify(_gunzip(chunks)) if found == "gzip" else (found, chunks)


def check_expansion(packed: int, unpacked: int, advice: str) -> None:
    if unpacked > max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * packed):
        raise UsageError(
            f"the input unpacks to more than the limit of {ALWAYS_UNPACKED_BYTES // 10**6} MB "
            f"and {MAX_EXPANSION} times its size; if you trust it, {advice}"
        )


def temporary_folder_error(error: Exception) -> UsageError:
    cause = getattr(error, "strerror", None) or error
    return UsageError(f"the temporary folder is full or cannot be written ({cause}); free it, or set TMPDIR to another")


@contextmanager
def seekable(chunks: Iterator[bytes]) -> Iterator[Any]:
    """The bytes as a file, since a container's index lies at its end and a pipe cannot go back."""
    from tempfile import SpooledTemporaryFile

    with SpooledTemporaryFile(ALWAYS_UNPACKED_BYTES) as copy:
        for chunk in chunks:
            try:
                copy.write(chunk)
                copy.flush()
            except OSError as error:
                raise temporary_folder_error(error) from None
        copy.seek(0)
        yield copy


def _identify(chunks: Iterator[bytes]) -> tuple[Format, Iterator[bytes]]:
    start = b""
    for chunk in chunks:
        start += chunk
        if not any(signature.startswith(start) for signature in _SIGNATURES):
            break
    found = next((name for signature, name in _SIGNATURES.items() if start.startswith(signature)), None)
    return found or "text", chain([start], chunks)


class _Joined(io.RawIOBase):
    """Chunks as a stream that counts what was read."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest, self.count = chunks, b"", 0

    def read(self, size: int = CHUNK_BYTES) -> bytes:
        while len(self._rest) < size and (chunk := next(self._chunks, b"")):
            self._rest += chunk
        taken, self._rest = self._rest[:size], self._rest[size:]
        self.count += len(taken)
        return taken


def _gunzip(chunks: Iterator[bytes]) -> Iterator[bytes]:
    import gzip
    import zlib

    packed, size = _Joined(chunks), 0
    try:
        with gzip.GzipFile(fileobj=packed, mode="rb") as stream:
            while chunk := stream.read1(CHUNK_BYTES):
                size += len(chunk)
                check_expansion(packed.count, size, "unpack it with gunzip")
                yield chunk
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UsageError(f"the gzip file is damaged or cut off, and was not read to its end ({error})") from None
