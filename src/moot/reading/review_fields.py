"""What a review leaves open, where it is in the form that a live panel asks for."""

import re

from moot.reading.literals import leaves
from moot.reading.reply import Reply
from moot.reading.severity import severity_named

_NOT_CHECKED = re.compile(r"(?i)needed and not checked[*_ ]*:[\s*_-]*(.*)")
_SAYS_NONE = re.compile(r"(?i)\W*+(?:none|nothing|n/a)?\W*")


def open_in(reply: Reply) -> str | None:
    """A grave finding, or else what had to be checked and was not."""
    findings = reply.data.get("findings") if isinstance(reply.data, dict) else None
    for finding in findings if isinstance(findings, list) else ():
        if isinstance(finding, dict) and severity_named(str(finding.get("severity"))) in ("high", "critical"):
            return max((each for each in finding.values() if isinstance(each, str)), key=len)
    return unchecked_in(reply)


def unchecked_in(reply: Reply) -> str | None:
    if isinstance(reply.data, dict):
        named = [each for _, each in leaves(reply.data.get("not_checked")) if isinstance(each, str)]
    else:
        named = _NOT_CHECKED.findall(reply.text)
    return next((each for each in named if not _SAYS_NONE.fullmatch(each)), None)


def says_all_was_checked(text: str) -> bool:
    """As "Not checked: none" does."""
    label, _, rest = text.lower().partition(": ")
    return label.endswith("not checked") and bool(rest and _SAYS_NONE.fullmatch(rest))
