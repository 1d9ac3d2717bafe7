"""A small file as one text."""

import io

from moot.errors import UsageError
from moot.files.text import BAD_BYTE_MARK, Source, decode, open_source


def read_text(source: Source, limit: int, encoding: str = "utf-8") -> str:
    with open_source(source) as stream:
        content = stream.read(limit + 1)
    if len(content) > limit:
        raise UsageError(f"{source}: is larger than the limit of {limit:,} bytes")
    text = "".join(decode(io.BytesIO(content), encoding))
    if BAD_BYTE_MARK in text:
        line = text.count("\n", 0, text.index(BAD_BYTE_MARK)) + 1
        raise UsageError(f"{source}: line {line}: holds bytes that are not valid text; save the file as UTF-8")
    return text
