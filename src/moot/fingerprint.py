"""Short digests: of settings, to tell whether they are as they were, and of names that must not be stored."""

import hashlib
import re
from functools import lru_cache

_STEP = re.compile(r"(?:^|\.)((?:\\.|[^.\\])*)", re.DOTALL)


def fingerprint(*parts: object) -> str:
    """Transcripts and partial results store this digest, so a change here is a new format of both."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@lru_cache(maxsize=4096)
def mask_path(path: str) -> str:
    """A dotted path with a digest for each name, since the keys of a record are part of its text."""
    return ".".join(step if step == "*" else mask_name(step) for step in _STEP.findall(path))


def mask_name(text: str) -> str:
    """A digest of a name. Digits give digits, so that the number of a line item still reads as a number."""
    number = int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8])
    return str(number) if text.isdecimal() else f"x{number:x}"
