"""Python by its syntax tree, without docstrings, annotations or the names of local variables."""

import ast
import sys
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence

from moot.kinds.work.code.statements import Role, Statement

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_NAMING_BY_STRING = (ast.Global, ast.Nonlocal, ast.ExceptHandler, ast.MatchAs, ast.MatchStar)
_SEE_LOCAL_NAMES = frozenset({"locals", "vars", "eval", "exec"})
_PLAIN_DECORATORS = frozenset(
    {"staticmethod", "classmethod", "property", "cache", "lru_cache", "wraps", "contextmanager"}
)
"""Any other may read its function's annotations and parameter names, as web frameworks do."""
_UNREAD_FIELDS = ("ctx", "type_comment", "kind")
Scope = dict[str, str]
"""From a name to what it is written as."""


def parse(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source)
    except (SyntaxError, ValueError, MemoryError):
        return None


def statements_in(source: str) -> list[Statement] | None:
    """None where it does not parse."""
    source = textwrap.dedent(source.replace("\r\n", "\n").replace("\r", "\n"))
    if (module := parse(source)) is None:
        return None
    statements: list[Statement] = []
    lines, start = source.split("\n"), 0
    keywords = {node.arg for node in ast.walk(module) if isinstance(node, ast.keyword) and node.arg}
    for node in module.body:
        text, start = "\n".join(lines[start : node.end_lineno]), node.end_lineno or 0
        if isinstance(node, ast.Import | ast.ImportFrom):
            statements += _imports(node, text)
            continue
        writer = _Writer(keywords)
        writer.write(node)
        if writer.free & _SEE_LOCAL_NAMES:
            writer = _Writer(keywords, renames=False)
            writer.write(node)
        binds = frozenset(_bound_in([node], with_definitions=True))
        statements.append(
            Statement(text, tuple(writer.tokens), _role(node), binds, frozenset(writer.free), frozenset(writer.calls))
        )
    return statements


def _imports(node: ast.Import | ast.ImportFrom, text: str) -> Iterator[Statement]:
    """One for each name, of which the first has the text."""
    origin = "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else ""
    for at, alias in enumerate(node.names):
        name = alias.asname or alias.name.partition(".")[0]
        is_standard = (origin or alias.name).partition(".")[0] in sys.stdlib_module_names
        is_dispensable = is_standard and (name != "*" or origin == "typing")
        tokens = ("import", origin, alias.name, name)
        yield Statement(text * (at == 0), tokens, "import", frozenset([name]), is_dispensable=is_dispensable)


def _role(node: ast.stmt) -> Role:
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        return "trial" if node.name == "main" or node.name.startswith(("test_", "Test")) else "definition"
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return "definition" if isinstance(node.value, ast.Lambda) else "assignment"
    is_guard = isinstance(node, ast.If) and "__main__" in ast.dump(node.test)
    called = node.value.func if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) else None
    is_shown = isinstance(called, ast.Name) and (called.id in ("print", "main") or called.id.startswith("test_"))
    return "trial" if is_guard or is_shown or isinstance(node, ast.Assert) else "other"


def _bound_in(nodes: Iterable[ast.AST], *, with_definitions: bool = False) -> Iterator[str]:
    """The names that are assigned to in this scope, and not in one within it."""
    for node in nodes:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
        elif isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            yield from [node.name] * with_definitions
        elif isinstance(node, _COMPREHENSIONS):
            yield from (inner.target.id for inner in ast.walk(node) if isinstance(inner, ast.NamedExpr))
        elif not isinstance(node, ast.Lambda):
            if isinstance(node, ast.ExceptHandler | ast.MatchAs | ast.MatchStar) and node.name:
                yield node.name
            yield from _bound_in(ast.iter_child_nodes(node), with_definitions=with_definitions)


class _Writer:
    """Writes a tree as tokens, with each local name replaced by its scope's depth and its place there."""

    def __init__(self, keywords: set[str], *, renames: bool = True) -> None:
        self.tokens: list[str] = []
        self.free: set[str] = set()
        self.calls: set[str] = set()
        self._keywords, self._renames = keywords, renames
        self._scopes: list[tuple[Scope, bool]] = []
        """Each with whether it is a class's, which the scopes within it do not see."""

    def write(self, node: object) -> None:
        if isinstance(node, list):
            for item in node:
                self.write(item)
            self.tokens.append("]")
        elif isinstance(node, ast.Name):
            self.tokens.append(self._name(node.id))
        elif not isinstance(node, ast.AST):
            self.tokens.append(hex(node) if type(node) is int else repr(node))
        elif isinstance(node, (*_FUNCTIONS, ast.Lambda)):
            self._function(node)
        elif isinstance(node, _COMPREHENSIONS):
            self._comprehension(node)
        elif isinstance(node, ast.ClassDef):
            self._class(node)
        elif isinstance(node, ast.AnnAssign) and node.value and not (self._scopes and self._scopes[-1][1]):
            self.write(ast.Assign([node.target], node.value))
        elif not _is_a_docstring(node):
            self._fields(node)

    def _fields(self, node: ast.AST) -> None:
        self.tokens.append(type(node).__name__)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            self.calls.add(node.func.id)
        for field, value in ast.iter_fields(node):
            if isinstance(node, _NAMING_BY_STRING) and field.startswith("name"):
                self.tokens += map(self._name, value if isinstance(value, list) else [value or ""])
            elif field not in _UNREAD_FIELDS:
                self.write(value)

    def _name(self, name: str) -> str:
        for at, (scope, is_a_class) in enumerate(reversed(self._scopes)):
            if name in scope and not (is_a_class and at):
                if scope[name] == name:
                    self.free.add(name)
                return scope[name]
        self.free.add(name)
        return name

    def _enter(self, names: Iterable[str], kept: Iterable[str] = ()) -> None:
        depth, scope = len(self._scopes), {name: name for name in kept}
        for name in names:
            scope.setdefault(name, f"<{depth}.{len(scope)}>" if self._renames else name)
        self._scopes.append((scope, False))

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> None:
        arguments, body = node.args, node.body if isinstance(node.body, list) else [node.body]
        groups: list[Sequence[ast.arg | None]] = [
            arguments.posonlyargs,
            arguments.args,
            [arguments.vararg],
            arguments.kwonlyargs,
            [arguments.kwarg],
        ]
        parameters = [each for group in groups for each in group if each]
        decorators = [] if isinstance(node, ast.Lambda) else node.decorator_list
        is_inspected = any(_last_name(each) not in _PLAIN_DECORATORS for each in decorators)
        self.tokens += [type(node).__name__, "" if isinstance(node, ast.Lambda) else self._name(node.name)]
        self.write([decorators, arguments.defaults, arguments.kw_defaults])
        if is_inspected:
            self.write([*(each.annotation for each in parameters), getattr(node, "returns", None)])
        # A name that callers can give, or that another scope owns, is not this function's to choose.
        kept = [
            each.arg
            for each in parameters
            if is_inspected or each.arg in self._keywords or each in arguments.kwonlyargs
        ]
        declared = [each for each in _own_nodes(body) if isinstance(each, ast.Global | ast.Nonlocal | ast.alias)]
        kept += [name for each in declared if isinstance(each, ast.Global) for name in each.names]
        kept += [each.asname or each.name.partition(".")[0] for each in declared if isinstance(each, ast.alias)]
        outer = {name for each in declared if isinstance(each, ast.Nonlocal) for name in each.names}
        local = (name for name in _bound_in(body, with_definitions=True) if name not in outer)
        self._enter([*(each.arg for each in parameters), *local], kept)
        for group in groups:
            self.tokens += [*(self._name(each.arg) for each in group if each), "]"]
        self.write(body)
        self._scopes.pop()

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> None:
        self.tokens.append(type(node).__name__)
        self.write(node.generators[0].iter)  # It alone is evaluated outside.
        self._enter(_bound_in(each.target for each in node.generators))
        for at, each in enumerate(node.generators):
            self.write([each.target, each.iter if at else None, each.ifs, each.is_async])
        self.write([node.key, node.value] if isinstance(node, ast.DictComp) else node.elt)
        self._scopes.pop()

    def _class(self, node: ast.ClassDef) -> None:
        self.tokens += ["ClassDef", self._name(node.name)]
        self.write([node.decorator_list, node.bases, node.keywords])
        self._scopes.append(({name: name for name in _bound_in(node.body, with_definitions=True)}, True))
        self.write(node.body)
        self._scopes.pop()


def _own_nodes(body: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """The statements of one scope, and the names that its imports list."""
    for node in body:
        yield node
        if not isinstance(node, (*_FUNCTIONS, ast.ClassDef, ast.expr)):
            yield from _own_nodes(list(ast.iter_child_nodes(node)))


def _is_a_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def _last_name(decorator: ast.expr) -> str:
    target = decorator.func if isinstance(decorator, ast.Call) else decorator
    return str(getattr(target, "attr", None) or getattr(target, "id", ""))
