"""One spelling for a statement: without letter case, aliases, or the order of conditions and inner joins."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlglot import exp

Columns = Mapping[str, frozenset[str]]
"""By table, in lower case, as far as a schema tells."""
_MIRRORED: dict[type[exp.Expr], str] = {exp.GT: "lt", exp.GTE: "lte"}
_UNORDERED = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ)


class _Scope(NamedTuple):
    sources: dict[str, str]
    """From each alias to the name that is written for it."""
    tables: dict[str, str]
    """From each such name to its table, where it is one."""
    outputs: dict[str, list[str]]
    """From the name of each CTE or subquery to those of its columns, where they are written by their places."""


def normal_form(statement: exp.Expr, columns: Columns) -> str:
    return _Writer(statement, columns).write(statement)


class _Writer:
    def __init__(self, statement: exp.Expr, columns: Columns) -> None:
        self._statement, self._columns = statement, columns
        self._known = frozenset().union(*columns.values())
        self._scopes: list[_Scope] = []
        self._outputs: dict[str, exp.Expr] = {}
        """The aliases of the outermost select, while a clause that may use them is written."""
        ctes = list(statement.find_all(exp.CTE))
        names = [cte.alias.lower() for cte in ctes]
        # A CTE may hide a table that it reads itself.
        hiding = {
            table.name.lower()
            for cte in ctes
            for table in cte.find_all(exp.Table)
            if table.name.lower() == cte.alias.lower()
        }
        self._ctes = {
            name: f"<cte{at}>" for at, name in enumerate(names) if names.count(name) == 1 and name not in hiding
        }
        self._cte_queries = {cte.alias.lower(): cte.this for cte in ctes if cte.alias.lower() in self._ctes}
        self._goes_by_places = _names_every_column_it_reads(statement) and len(self._ctes) == len(names)
        self._aliases = {alias.alias.lower() for alias in statement.find_all(exp.Alias)}

    def write(self, node: Any) -> str:
        if isinstance(node, list):
            return f"[{' '.join(map(self.write, node))}]"
        if not isinstance(node, exp.Expr):
            return str(node).lower()
        if isinstance(node, exp.Paren):
            return self.write(node.this)
        if isinstance(node, exp.Literal):
            return repr(node.this) if node.is_string else str(node.this)
        if isinstance(node, exp.Identifier):
            return self._identifier(node)
        if isinstance(node, exp.Column):
            return self._column(node)
        if isinstance(node, exp.Select):
            return self._select(node)
        if isinstance(node, exp.Update | exp.Delete) and isinstance(node.this, exp.Table) and _reads_one_table(node):
            self._scopes.append(self._scope_of([node.this]))
            written = self._node(node.this, "alias") + self._node(node, "this")
            self._scopes.pop()
            return written
        if isinstance(node, exp.Command | exp.RawString | exp.Heredoc | exp.National | exp.ByteString | exp.JSONPath):
            return repr(node.sql())
        return self._operator(node) or self._node(node)

    def _operator(self, node: exp.Expr) -> str | None:
        if isinstance(node, exp.And | exp.Or):
            return _joined(node.key, [self.write(each) for each in _operands(node, type(node))])
        if isinstance(node, _UNORDERED) and not isinstance(node.parent, exp.Update | exp.OnConflict | exp.SetItem):
            return _joined(node.key, [self.write(node.this), self.write(node.expression)])
        if type(node) in _MIRRORED or isinstance(node, exp.LT | exp.LTE):
            sides = [self.write(node.this), self.write(node.expression)][:: -1 if type(node) in _MIRRORED else 1]
            return f"{_MIRRORED.get(type(node), node.key)}({' '.join(sides)})"
        if isinstance(node, exp.In) and node.expressions:
            return f"in({self.write(node.this)} {_joined('list', list(map(self.write, node.expressions)))})"
        if isinstance(node, exp.Count) and (isinstance(node.this, exp.Star) or node.this == exp.Literal.number(1)):
            return "count(*)"
        if isinstance(node, exp.TableAlias) and isinstance(node.parent, exp.CTE):
            return f"{self._ctes.get(node.name.lower()) or self.write(node.this)} {self.write(node.columns)}"
        if isinstance(node, exp.Table) and not node.db and node.name.lower() in self._ctes:
            return self._ctes[node.name.lower()] + self._node(node, "this", *self._unwritten(node))
        return None

    def _node(self, node: exp.Expr, *left_out: str) -> str:
        left_out = (*left_out, *self._unwritten(node))
        given = sorted(
            (name, value)
            for name, value in node.args.items()
            if value not in (None, False, []) and name not in left_out
        )
        return f"{node.key}({' '.join(f'{name}={self.write(value)}' for name, value in given)})"

    def _unwritten(self, node: exp.Expr) -> tuple[str, ...]:
        if isinstance(node, exp.Join):
            return ("kind",) if node.kind in ("INNER", "OUTER") and (node.side or node.kind == "INNER") else ()
        alias = node.args.get("alias")
        is_a_source = isinstance(node.parent, exp.From | exp.Join) and isinstance(node.parent.parent, exp.Select)
        return ("alias",) if is_a_source and isinstance(alias, exp.TableAlias) and not alias.columns else ()

    def _identifier(self, node: exp.Identifier) -> str:
        """Quoting makes letter case count, unless the schema has the name."""
        name = node.name.lower()
        return node.name if node.quoted and name not in self._known and name not in self._columns else name

    def _column(self, node: exp.Column) -> str:
        name, qualifier = self.write(node.this), node.table.lower()
        if not qualifier and name.lower() in self._outputs:
            outputs, self._outputs = self._outputs, {}
            written, self._outputs = self.write(outputs[name.lower()]), outputs
            return written
        is_quoted = isinstance(node.this, exp.Identifier) and node.this.quoted
        if self._known and is_quoted and not qualifier and name.lower() not in self._known | self._aliases:
            return repr(node.name)  # SQLite and MySQL take it for a string.
        for scope in reversed(self._scopes):
            if qualifier in scope.sources:
                own = scope.sources[qualifier]
                return f"{own}.{_place_of(name, scope.outputs.get(own, []))}"
            if not qualifier:
                places = [
                    f"{own}.{_place_of(name, names)}"
                    for each in reversed(self._scopes)
                    for own, names in each.outputs.items()
                    if name in names
                ]
                if places and any(name in names for names in scope.outputs.values()):
                    return places[0]
                owners = [own for own, table in scope.tables.items() if name in self._columns.get(table, ())]
                owners = owners or list(scope.sources.values())
                # An alias is also the name of its table's whole row.
                owner = owners[0] if len(owners) == 1 else ""
                return f"{owner}.{name}{scope.sources.get(name, '')}{' '.join(places)}"
        return f"{self.write(node.args.get('db') or '')}.{qualifier}.{name}"

    def _select(self, node: exp.Select) -> str:
        source, joins = node.args.get("from_"), node.args.get("joins") or []
        sources = [each.this for each in (source, *joins) if each]
        outputs, self._outputs = self._outputs, {}
        ctes = self.write(node.args.get("with_") or "")
        self._scopes.append(self._scope_of(sources))
        is_outermost = self._is_outermost(node)
        selected = [each.unalias() if is_outermost or self._goes_by_places else each for each in node.expressions]
        parts = [ctes, self.write(selected)]
        conditions = list(_operands(node.args["where"].this, exp.And)) if node.args.get("where") else []
        if all(map(_is_inner, joins)) and not any(isinstance(each, exp.Star) for each in selected):
            names = self._scopes[-1].sources
            parts.append(
                _joined("from", [f"{names.get(each.alias_or_name.lower())}:{self.write(each)}" for each in sources])
            )
            conditions += [
                each for join in joins if join.args.get("on") for each in _operands(join.args["on"], exp.And)
            ]
        else:
            parts.append(self.write([source, *joins]))
        parts.append(_joined("where", [self.write(each) for each in conditions if each != exp.true()]))
        parts += [self._clause(node, name, is_outermost) for name in ("group", "having", "order")]
        self._outputs = {}
        parts.append(self._node(node, "with_", "expressions", "from_", "joins", "where", "group", "having", "order"))
        # Elsewhere in the statement an alias may be meant where a column seems to be.
        named = {
            each.name.lower()
            for name in ("where", "qualify", "distinct")
            if node.args.get(name)
            for each in node.args[name].find_all(exp.Column)
            if not each.table
        }
        parts += [
            f"{at}:{each.alias.lower()}" for at, each in enumerate(node.expressions) if each.alias.lower() in named
        ]
        self._scopes.pop()
        self._outputs = outputs
        return f"({' '.join(parts)})"

    def _is_outermost(self, node: exp.Expr) -> bool:
        """Whether nothing reads its columns by name."""
        while isinstance(node.parent, exp.SetOperation) and not node.parent.args.get("order"):
            node = node.parent
        return node is self._statement

    def _scope_of(self, sources: Sequence[exp.Expr]) -> _Scope:
        scope, seen = _Scope({}, {}, {}), Counter[str]()
        for source in sources:
            table = source.name.lower() if isinstance(source, exp.Table) else ""
            table = f"{source.db.lower()}.{table}" if isinstance(source, exp.Table) and source.db else table
            seen[table] += 1
            name = f"{self._ctes.get(table, table)}#{len(self._scopes)}.{seen[table]}"
            scope.sources[source.alias_or_name.lower()], scope.tables[name] = name, table
            query = source.this if isinstance(source, exp.Subquery) else self._cte_queries.get(table)
            if self._goes_by_places and isinstance(query, exp.Query):
                scope.outputs[name] = [each.output_name.lower() for each in query.selects]
        return scope

    def _clause(self, select: exp.Select, name: str, is_outermost: bool) -> str:
        """GROUP BY, HAVING or ORDER BY, which may name a selected column by its place or its alias."""
        if (clause := select.args.get(name)) is None:
            return ""
        aliased = {each.alias.lower(): each.this for each in select.expressions if isinstance(each, exp.Alias)}
        if name != "order":  # There, a column of that name comes first.
            read = {each.name.lower() for inner in select.expressions for each in inner.find_all(exp.Column)}
            aliased = {alias: each for alias, each in aliased.items() if alias not in read | self._known}
        self._outputs = aliased
        if name == "having":
            return self.write(clause)
        items = []
        for item in clause.expressions:
            term = item.this if isinstance(item, exp.Ordered) else item
            place = int(term.this) if isinstance(term, exp.Literal) and term.is_int and len(term.this) < 5 else 0
            is_a_place = 1 <= place <= len(select.expressions) and not any(each.is_star for each in select.expressions)
            self._outputs = {} if is_a_place else aliased
            written = self.write(select.expressions[place - 1].unalias() if is_a_place else term)
            items.append(written + (self._node(item, "this") if isinstance(item, exp.Ordered) else ""))
        is_unordered = name == "group" and not any(value for key, value in clause.args.items() if key != "expressions")
        return f"{name}({' '.join(sorted(items) if is_unordered else items)}){self._node(clause, 'expressions')}"


def _names_every_column_it_reads(statement: exp.Expr) -> bool:
    """If so, each use of an inner alias can be traced to its column."""
    if not isinstance(statement, exp.Query) or statement.find(exp.Lateral, exp.Pivot, exp.Into):
        return False
    has_stars = any(
        not isinstance(star.parent, exp.Count) and star.parent_select is not statement
        for star in statement.find_all(exp.Star)
    )
    joins_by_name = any(join.method or join.args.get("using") for join in statement.find_all(exp.Join))
    renames = any(alias.columns for alias in statement.find_all(exp.TableAlias))
    orders_a_union = any(
        each.args.get("order") or each.args.get("by_name") for each in statement.find_all(exp.SetOperation)
    )
    return not (has_stars or joins_by_name or renames or orders_a_union)


def _place_of(name: str, names: Sequence[str]) -> str:
    return f"<{names.index(name)}>" if name in names else name


def _reads_one_table(node: exp.Expr) -> bool:
    return not any(node.args.get(name) for name in ("from_", "using", "tables")) and not node.this.args.get("joins")


def _is_inner(join: exp.Join) -> bool:
    is_plain = not (join.side or join.method or join.args.get("using")) and isinstance(
        join.this, exp.Table | exp.Subquery
    )
    return is_plain and join.kind in ("", "INNER", "CROSS")


def _operands(node: exp.Expr, connective: type[exp.Expr]) -> Iterator[exp.Expr]:
    pending = [node]
    while pending:
        each = pending.pop()
        if isinstance(each, exp.Paren | connective):
            pending += filter(None, (each.this, each.args.get("expression")))
        else:
            yield each


def _joined(name: str, parts: Sequence[str]) -> str:
    return f"{name}({' '.join(sorted(parts))})"
