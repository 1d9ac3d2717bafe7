"""Parse SQL in whichever dialect it is written."""

import logging
from collections.abc import Mapping, Sequence

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

_FALLBACKS = ("postgres", "mysql", "tsql", "sqlite")

# It would log the text of each statement that it cannot take apart.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


def parse_in_any(text: str, dialect: str) -> list[exp.Expr]:
    """The statements, in the given dialect or else the first that fits. Empty if none does."""
    for each in dict.fromkeys((dialect, *_FALLBACKS)):
        try:
            found = sqlglot.parse(text, dialect=each)
        except (SqlglotError, ValueError, IndexError, AttributeError, TypeError):
            continue
        return [statement for statement in found if statement and not isinstance(statement, exp.Semicolon)]
    return []


def unknown_name(statements: Sequence[exp.Expr], columns: Mapping[str, frozenset[str]]) -> str | None:
    """Why statements that only write rows do not fit the schema. They are never run, so their names are looked up."""
    if not all(isinstance(each, exp.Insert | exp.Update | exp.Delete) for each in statements):
        return None
    for statement in statements:
        own = {each.alias.lower() for each in statement.find_all(exp.Alias, exp.CTE, exp.Table)}
        known = own.union(columns, *columns.values(), ["default"])
        named = (
            each for each in statement.find_all(exp.Table, exp.Column) if each.this and not each.this.args.get("quoted")
        )
        if name := next((each.name for each in named if each.name and each.name.lower() not in known), None):
            return f"its query does not fit the schema, which has no {name[:60]}"
    return None
