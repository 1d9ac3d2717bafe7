"""`moot demo`."""

from importlib.resources import as_file, files

from moot.cli.exit_status import ExitStatus
from moot.cli.flags import Json, RunFlags
from moot.cli.score import score
from moot.cli.settle import settle


def demo(*, json: Json = False) -> ExitStatus:
    """Score a few invented panels that show what moot catches, and settle one by evidence."""

    def say(text: str) -> None:
        if not json:
            print(text, flush=True)

    say("These panels are invented, to show what moot catches.\n")
    with as_file(files("moot") / "examples" / "panels.jsonl") as path:
        scored = score(str(path), run=RunFlags(json=json))
    say("\nAgreement is not proof. The next panel is checked against evidence, which takes the local model.\n")
    with as_file(files("moot") / "examples" / "evidence.jsonl") as path:
        settled = settle(str(path), run=RunFlags(json=json))
    say('\nTry your own:  echo \'["42", "It is forty-two.", "41"]\' | moot score')
    return max(scored, settled)
