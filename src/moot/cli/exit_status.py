"""What every command tells the shell."""

from enum import IntEnum


class ExitStatus(IntEnum):
    DONE = 0
    ITEMS_FAILED = 1
    BAD_USAGE = 2
    GATE_FAILED = 3
    # As a shell reports a process ended by SIGINT or SIGPIPE.
    INTERRUPTED = 130
    PIPE_CLOSED = 141
