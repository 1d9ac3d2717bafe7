"""Users' text, made safe to show in a terminal."""

import re

# Control codes, marks that reorder text, and halves of surrogate pairs.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with anything that a terminal would act on written as its escape."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], " ".join(text.split()))
