"""What every command hands to the shell: an exit status, and text that is safe in a terminal."""

import re
import sys
from enum import IntEnum


class ExitStatus(IntEnum):
    DONE = 0
    ITEMS_FAILED = 1
    BAD_USAGE = 2
    GATE_FAILED = 3
    # As a shell reports a process ended by SIGINT or SIGPIPE.
    INTERRUPTED = 130
    PIPE_CLOSED = 141


# Control codes, marks that reorder text, and halves of surrogate pairs.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with anything that a terminal would act on written as its escape."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], " ".join(text.split()))


def say(message: str) -> None:
    """Tell the user something on standard error, apart from the results."""
    print(f"moot: {printable(message)}", file=sys.stderr)
