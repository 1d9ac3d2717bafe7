"""Parse SQL in whichever dialect it is written."""

import logging

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

_FALLBACKS = ("postgres", "mysql", "tsql", "sqlite")

# It would log the text of each statement that it cannot take apart.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


def parse_in_any(text: str, dialect: str) -> tuple[list[exp.Expr] | None, str]:
    """The statements and their dialect: the one given, or else the first that fits. None if none does."""
    for each in dict.fromkeys((dialect, *_FALLBACKS)):
        try:
            found = sqlglot.parse(text, dialect=each)
        except (SqlglotError, ValueError, IndexError, AttributeError, TypeError):
            continue
        return [statement for statement in found if statement and not isinstance(statement, exp.Semicolon)], each
    return None, dialect
