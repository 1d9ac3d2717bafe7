"""Where moot keeps its state."""

import os
from pathlib import Path

from platformdirs import user_data_path


def moot_home() -> Path:
    """`MOOT_HOME`, or else the platform's data folder for this user. It may not exist yet."""
    named = os.environ.get("MOOT_HOME")
    return Path(named).expanduser() if named else user_data_path("moot", appauthor=False)
