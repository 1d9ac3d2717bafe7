"""The check for the optional packages that every page needs."""

from importlib.util import find_spec

from moot.errors import ModelUnavailableError


def require_report_extra() -> None:
    if not (find_spec("jinja2") and find_spec("matplotlib")):
        raise ModelUnavailableError(
            "HTML pages need the report extra. Install it with pip install '.[report]' from a moot checkout."
        )
