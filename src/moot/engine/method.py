"""Name all that decides a result, so that a change in any of it is noticed."""

from collections.abc import Mapping, Sequence
from typing import Any

from moot.kinds.base import Kind
from moot.types.panel import RecordedPanel
from moot.types.reasons import Reason
from moot.types.settings import SETTINGS

VERSION = 2
"""Of what all kinds share: reading, voices, the prior and checks. Raise it whenever results may change."""
_FIRST_METHOD = "1"
"""That of a profile which names none."""


def describe_method(panel: RecordedPanel, kinds: Sequence[Kind[Any]]) -> dict[str, str]:
    """The versions and the panel's settings that a certificate depends on. Those of a task are not among them."""
    revised = [f"{kind.name} {kind.version}" for kind in kinds if kind.version != 1]
    settings = {
        name: getattr(panel, name) for name, about in SETTINGS.items() if not (about.is_gate or about.is_of_the_task)
    }
    settings |= {
        # Each of these has two spellings.
        "kind": None if panel.named_kind in (None, "record", "rating") else kinds[0].name,
        "by_field": panel.named_kind == "record",
        "scale": panel.named_kind == "rating" and "ordinal",
    }
    return {"method": ", ".join([str(VERSION), *revised])} | {
        name: str(each) for name, each in settings.items() if each
    }


def first_change(fitted: Mapping[str, str], now: Mapping[str, str]) -> Reason | None:
    """How a profile's method or settings differ from the present ones. The text is a clause, for a reason to end on."""
    for name in sorted((fitted.keys() | now.keys()) - {"method"}):
        if (then := fitted.get(name, "unset")) != (present := now.get(name, "unset")):
            return Reason("settings_changed", f"it was fitted with {name} {then}, not {present}")
    if not is_current(fitted, now):
        return Reason("method_changed", "it was fitted under another version of moot's method; fit it again")
    return None


def is_current(fitted: Mapping[str, str], now: Mapping[str, str]) -> bool:
    return method_in(fitted) == now["method"]


def method_in(settings: Mapping[str, str]) -> str:
    """The method that a profile was fitted under, or that a stored panel was read under."""
    return settings.get("method", _FIRST_METHOD)
