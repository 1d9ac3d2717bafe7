"""The panels that a server offers, each under the name of its file."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from moot.api.panel import Panel
from moot.errors import MootError, UsageError
from moot.files.panel_file import read_panel_file
from moot.server.profiles import parsed, with_suspension
from moot.server.requests import PANEL_NAME
from moot.store.panel_states import PanelState, Suspended
from moot.types.profile import Profile

MOST_PROFILES_IN_MEMORY = 256


class OfferedPanels:
    """Every file is read and checked at the start, so that a fault shows before any request."""

    def __init__(self, folder: Path | None = None) -> None:
        self._files: dict[str, tuple[Path, dict[str, Any]]] = {}
        self._own_profiles: dict[str, Profile] = {}
        self._made = lru_cache(maxsize=MOST_PROFILES_IN_MEMORY)(self._make)
        if folder is None:
            return
        if not (paths := sorted(path for path in folder.glob("*.toml") if not path.name.startswith("."))):
            raise UsageError(f"{folder} is no folder with a NAME.toml in it; `moot init` writes one", field="--panels")
        for path in paths:
            if not re.fullmatch(PANEL_NAME, path.stem):
                raise UsageError(
                    "a panel's name is up to 100 letters, digits, dots, hyphens or underscores", file=str(path)
                )
            self._files[path.stem] = path, read_panel_file(path)
            try:
                if roster := self.panel(path.stem).scorer.engine.roster:
                    self._own_profiles[path.stem] = roster.profile
            except MootError as error:
                raise type(error)(str(error), file=str(path)) from None

    @property
    def names(self) -> list[str]:
        return list(self._files)

    def panel(self, name: str, state: PanelState | None = None) -> Panel:
        """A profile that was learnt in service takes the place of the file's."""
        return self._made(name, state.profile, state.suspended) if state else self._made(name, None, ())

    def profile(self, name: str, state: PanelState) -> Profile | None:
        """The profile that the panel of that name goes by, whether or not it is offered."""
        profile = parsed(state.profile) if state.profile else self._own_profiles.get(name)
        return with_suspension(profile, state.suspended)

    def _make(self, name: str, profile: str | None, suspended: Suspended) -> Panel:
        path, keywords = self._files[name]
        learnt = self.profile(name, PanelState(profile, suspended))
        overrides: dict[str, Any] = {"profile": learnt} if learnt else {}
        panel = Panel(**keywords | overrides)
        panel.file = path
        return panel
