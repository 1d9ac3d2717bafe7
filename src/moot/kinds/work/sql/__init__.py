"""`sql`: statements, apart from their layout, letter case, aliases and the order of their conditions."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from moot.kinds.work.base import Work, WorkKind, overlap, with_pairs, without_the_faulty
from moot.kinds.work.snippets import PLAIN_TAGS, SHELL_TAGS, blocks_of, choose, inline_code, is_fenced, text_of
from moot.reading.reply import Reading, Reply
from moot.reading.task import Task
from moot.text.markdown import Fence

_DIALECTS = {
    "postgresql": "postgres", "postgres": "postgres", "psql": "postgres", "pgsql": "postgres", "mysql": "mysql",
    "mariadb": "mysql", "sqlite": "sqlite", "tsql": "tsql", "t-sql": "tsql", "sql server": "tsql", "plsql": "oracle",
    "oracle": "oracle", "bigquery": "bigquery", "snowflake": "snowflake", "duckdb": "duckdb",
    "clickhouse": "clickhouse",
}  # fmt: skip
TAGS = ("sql", *_DIALECTS)
MOST_QUERIES_RUN = 40
_NAMES_A_DIALECT = re.compile(rf"(?i)\b(?:{'|'.join(_DIALECTS)})\b")
_FENCED = re.compile(rf"(?i)```(?:{'|'.join(TAGS)})\s")
_STATEMENT = re.compile(
    r"(?ism)^[ \t(]*(?:select\s.{0,2000}?\bfrom\s|select\s+[\w.]*[(*\d]"
    r"|with\s+(?:recursive\s+)?\w+[^\n]{0,200}\bas\s*\(|insert\s+into\s"
    r"|update\s+\S+\s+(?:\w+\s+){0,2}set\s|delete\s+from\s|(?:create|alter|drop)\s+(?:\w+\s+){0,2}(?:table|view|index)\s)"
)
_SHARE_OF_ROWS = 0.7
"""How much of two queries' similarity is that they give the same rows. The rest is in their words."""


class _Parsed(NamedTuple):
    query: Any = None
    """Where the work is one query, its tree."""
    results: tuple[Any, ...] = ()


class Sql(WorkKind):
    """With a schema, queries that give the same rows on generated data support each other."""

    name = "sql"
    noun = "query"
    file_suffix = ".sql"
    harmless_tags = (*TAGS, *SHELL_TAGS)
    has_steps = True

    def is_plain_in(self, reply: Reply, task: Task) -> bool:
        text = text_of(reply)
        if task.sql_schema or ("```" in text and _FENCED.search(text)):
            return True
        opening = text[:400].partition("```\n")[2] or text.removeprefix("`")
        return opening[:1] in "SsWwIiUuDdCcAa(" and bool(_STATEMENT.match(opening)) and not text.endswith(".")

    def find(self, reply: Reply, task: Task) -> Work | None:
        from sqlglot import exp

        from moot.kinds.work.sql.normal_form import normal_form
        from moot.kinds.work.sql.parsing import parse_in_any, unknown_name
        from moot.kinds.work.sql.rows import tables_in

        kept, other_way = choose(_blocks(reply), task)
        if not kept:
            return None
        text = "\n".join(block.text.strip() if block is kept[-1] else _ended(block.text) for block in kept)
        is_closed = all(block.is_closed for block in kept)
        named = _NAMES_A_DIALECT.search(task.text)
        statements = parse_in_any(text, _DIALECTS[named[0].lower()] if named else "sqlite")
        if not statements:
            words = text.split()
            return Work(
                text, tuple(words), with_pairs(words), "its query does not parse", other_way, is_closed, _Parsed()
            )
        tables = tables_in(task.sql_schema) if task.sql_schema else {}
        columns = {name: frozenset(table.types) for name, table in tables.items()}
        key = "; ".join(normal_form(statement, columns) for statement in statements)
        fault = unknown_name(statements, columns) if tables else None
        query = statements[0] if len(statements) == 1 and isinstance(statements[0], exp.Query) else None
        return Work(text, key, with_pairs(re.findall(r"[\w.#*']+", key)), fault, other_way, is_closed, _Parsed(query))

    def settled(self, readings: Sequence[Reading[Work]], task: Task) -> list[Reading[Work]]:
        readings = without_the_faulty(readings)
        if not task.sql_schema:
            return readings
        from moot.kinds.work.sql.rows import run_all, tables_in

        works = sorted(
            (each.value for each in readings if each.value and each.value.detail.query), key=lambda work: work.text
        )
        texts = list(dict.fromkeys(work.text for work in works))[:MOST_QUERIES_RUN]
        queries = {work.text: work.detail.query for work in works}
        differ = len({work.key for work in works}) > 1
        found = run_all([queries[text] for text in texts], tables_in(task.sql_schema), with_rows=differ)
        outcomes = dict(zip(texts, found, strict=True))

        def with_outcome(reading: Reading[Work]) -> Reading[Work]:
            if reading.value is None or (outcome := outcomes.get(reading.value.text)) is None:
                return reading
            return replace(
                reading, value=replace(reading.value, fault=outcome.fault, detail=_Parsed(None, outcome.results))
            )

        return without_the_faulty(list(map(with_outcome, readings)))

    def similarity(self, one: Work, other: Work) -> float:
        by_words = overlap(one.features, other.features)
        telling = [
            (mine, theirs)
            for mine, theirs in zip(one.detail.results, other.detail.results, strict=False)
            if mine or theirs
        ]
        if not telling:
            return by_words
        agree = all(mine == theirs for mine, theirs in telling)
        return _SHARE_OF_ROWS * agree + (1 - _SHARE_OF_ROWS) * by_words


def _blocks(reply: Reply) -> list[Fence]:
    blocks = blocks_of(reply)
    if is_fenced(reply):
        return [
            each for each in blocks if each.tag in TAGS or (each.tag in PLAIN_TAGS and _STATEMENT.search(each.text))
        ]
    if blocks and (opening := _STATEMENT.search(blocks[0].text)):
        # Prose may follow, after the last semicolon or a blank line.
        text = blocks[0].text[opening.start() :]
        return [Fence("", re.split(r"(?<=;)\s+(?=[A-Z][a-z]+ [a-z])|\n\n(?=[A-Z][a-z]+ [a-z]|\*\*)", text)[0], "")]
    return inline_code(reply, lambda span: bool(_STATEMENT.match(span)))


def _ended(text: str) -> str:
    return text.strip() if text.rstrip().endswith(";") else f"{text.strip()}\n;"
