"""Fills in a template. Every value is escaped, except the charts."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from moot.report.text import UNKNOWN, as_expected, as_text, as_written, counted, number, percent, visible
from moot.types.certificate import written_bound


def _shown(value: object) -> object:
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _sentence(text: str) -> str:
    """Unlike `capitalize`, this leaves the other letters alone."""
    return text[:1].upper() + text[1:]


_TEMPLATES = Environment(
    loader=PackageLoader("moot.report"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    answer=as_text,
    as_expected=as_expected,
    as_written=as_written,
    bound=written_bound,
    counted=counted,
    number=number,
    percent=percent,
    sentence=_sentence,
)
_TEMPLATES.globals.update(unknown=UNKNOWN)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)
