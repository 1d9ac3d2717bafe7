"""Tell whether settings or an item are as they were."""

import hashlib


def fingerprint(*parts: object) -> str:
    """Transcripts and partial results store it, so a change here is a new format of both."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]
