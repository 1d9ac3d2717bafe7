"""The panel file that `moot init` writes."""

import os
import tomllib
from importlib.resources import files
from itertools import chain, zip_longest

SEATS = 3
_LOCAL_SEATS_START, _LOCAL_SEATS_END = "# These seats need no key", "# [[seat]]"


def starter_panel() -> tuple[str, list[str]]:
    """The file's text, and the providers that it seats: those whose keys are set. With none, it seats local models."""
    examples = files("moot") / "examples"
    text = (examples / "panel.toml").read_text("utf-8")
    offered = {
        name: provider["models"]
        for name, provider in tomllib.loads((examples / "providers.toml").read_text("utf-8")).items()
        if any(os.environ.get(variable, "").strip() for variable in provider["variables"])
    }
    if not offered:
        return text, []
    # Each provider's first model comes before any second one, since two vendors differ more than two models do.
    models = [model for model in chain.from_iterable(zip_longest(*offered.values())) if model]
    seats = "".join(
        f'[[seat]]\nid = "{model.partition(":")[2]}"\nmodel = "{model}"\n\n'
        for model in models[: max(SEATS, len(offered))]
    )
    note = (
        "# These seats are from the providers whose keys were set. Each call costs money.\n"
        "# Seats from one vendor count as less than one voice each, so add other vendors where you can.\n\n"
    )
    start, end = text.index(_LOCAL_SEATS_START), text.index(_LOCAL_SEATS_END)
    return text[:start] + note + seats + text[end:], list(offered)
