"""`moot demo`."""

from importlib.resources import as_file, files

from moot.cli.exit_status import ExitStatus
from moot.cli.flags import Json
from moot.cli.score import score


def demo(*, json: Json = False) -> ExitStatus:
    """Score a few invented panels that show what moot catches. No model is downloaded."""
    if not json:
        print("These panels are invented, to show what moot catches.\n")
    with as_file(files("moot") / "examples" / "panels.jsonl") as path:
        status = score(str(path), match="rules", json=json)
    if not json:
        print('\nTry your own:  echo \'["42", "It is forty-two.", "41"]\' | moot score')
    return status
