"""The `moot` command. A command's module is imported only when it runs, so `--help` stays quick."""

import io
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from moot.cli.shell import ExitStatus, say
from moot.errors import MootError
from moot.version import __version__

app = App(
    name="moot",
    help="Count opinions, not agents: find what several AI agents agree on, and how far to trust it.",
    help_format="plaintext",
    version=f"moot {__version__}",
    default_parameter=Parameter(negative=False),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
app.command("moot.cli.score:score", name="score", help="Find each panel's winning answer, and its risk.")
app.command("moot.cli.vote:vote", name="vote", help="Ask a live panel one task, or a file of them.")
app.command("moot.cli.starting:init", name="init", help="Write a panel file to start from.")
app.command("moot.cli.doctor:doctor", name="doctor", help="Try each seat of a panel once, and say what is wrong.")
app.command("moot.cli.judge:judge", name="judge", help="Check an output against evidence.")
app.command("moot.cli.score:settle", name="settle", help="Score a panel, then check its answers against evidence.")
app.command("moot.cli.label:label", name="label", help="Say in a browser which answers were right.")
app.command("moot.cli.fit:fit", name="fit", help="Learn from past panels which agents count.")
app.command("moot.cli.watch:watch", name="watch", help="Test a profile's certificate against later outcomes.")
app.command("moot.cli.audit:audit", name="audit", help="Find whether a panel is one opinion counted N times.")
app.command("moot.cli.converge:converge", name="converge", help="Tell whether a discussion has really converged.")
app.command("moot.cli.deliberate:deliberate", name="deliberate", help="Have a live panel discuss a question.")
app.command("moot.cli.serving:serve", name="serve", help="Serve the API, the console, MCP, and panels as models.")
app.command("moot.cli.serving:mcp", name="mcp", help="Serve the MCP tools over stdio.")
app.command("moot.cli.serving:keys", name="keys", help="Manage the server's keys.")
app.command("moot.cli.serving:verify", name="verify", help="Check a receipt offline.")
app.command("moot.cli.starting:demo", name="demo", help="Score a few invented panels that show what moot catches.")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = app(arguments, print_error=False, exit_on_error=False)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more on leaving, which would fail aloud.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ExitStatus.PIPE_CLOSED
    except KeyboardInterrupt:
        return ExitStatus.INTERRUPTED
    except (CycloptsError, MootError, OSError) as error:
        say(str(error))
        return ExitStatus.BAD_USAGE
    return int(status or ExitStatus.DONE)
