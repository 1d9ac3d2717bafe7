"""A digest of a user's function, with the helpers and constants in its module that it depends on.

It goes by the source, so comments, layout, unrelated code and what a global holds at the moment make no difference.
"""

import ast
import dis
import inspect
import linecache
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from types import CodeType, FunctionType

from moot.fingerprint import fingerprint

_SCALARS = (str, int, float, type(None))
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def code_digest(thing: object) -> str:
    """`thing` is a function, a partial, a method, a class or an instance."""
    return fingerprint(*_parts_of(thing, set()))


class _Source:
    """The text of one module, or of one cell of a notebook."""

    def __init__(self, text: str) -> None:
        try:
            tree = ast.parse(text)
        except SyntaxError:
            tree = ast.parse("")
        self._statements = list(_simple_statements(tree))
        self._setting: defaultdict[str, list[int]] = defaultdict(list)
        for place, statement in enumerate(self._statements):
            for name in _names_set_by(statement):
                self._setting[name].append(place)
        self.functions: defaultdict[int, list[ast.AST]] = defaultdict(list)
        """By their first line, at any depth."""
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
                decorators = [] if isinstance(node, ast.Lambda) else node.decorator_list
                self.functions[decorators[0].lineno if decorators else node.lineno].append(node)

    def behind(self, names: Iterable[str]) -> tuple[list[str], list[str]]:
        """The statements that these globals depend on, and the globals among those that this text does not set."""
        waiting, seen, places = set(names), set(), set()
        while waiting:
            seen.add(name := waiting.pop())
            for place in self._setting.get(name, ()):
                places.add(place)
                module = ast.Module([self._statements[place]], [])
                code = compile(module, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
                waiting |= _globals_read_by(code) - seen
        statements = [self._statements[place] for place in sorted(places)]
        # Definitions and imports may move about freely, and assignments may not.
        ordered = sorted(statements, key=lambda each: ast.unparse(each) if _is_movable(each) else "")
        return list(map(ast.unparse, ordered)), sorted(seen - self._setting.keys())


_parsed = lru_cache(maxsize=16)(_Source)


def _parts_of(thing: object, seen: set[int]) -> Iterator[object]:
    if id(thing) in seen:
        return
    seen.add(id(thing))
    inner = inspect.unwrap(thing) if callable(thing) else thing
    if isinstance(inner, partial):
        yield from _parts_of(inner.func, seen)
        yield sorted(inner.keywords)
        yield from _parts_of_values([*inner.args, *(value for _, value in sorted(inner.keywords.items()))], seen)
    elif inspect.ismethod(inner):
        yield from _parts_of(inner.__func__, seen)
        yield from _parts_of(inner.__self__, seen)
    elif isinstance(inner, FunctionType):
        yield from _parts_of_function(inner, thing, seen)
    else:
        yield from _parts_of_object(inner, seen)


def _parts_of_values(values: Iterable[object], seen: set[int]) -> Iterator[object]:
    for value in values:
        if isinstance(value, _SCALARS):
            yield value
        elif isinstance(value, FunctionType | partial):
            yield from _parts_of(value, seen)


def _parts_of_function(function: FunctionType, wrapped: object, seen: set[int]) -> Iterator[object]:
    code, namespace = function.__code__, function.__globals__
    source = _source_in(code.co_filename)
    if nodes := source.functions.get(code.co_firstlineno):
        yield from map(ast.unparse, nodes)
    else:  # It was typed at a prompt, or made by exec.
        yield code.co_code, code.co_names, [each for each in code.co_consts if isinstance(each, _SCALARS)]
    yield from _parts_of_globals(source, _globals_read_by(code) | _names_of(wrapped, namespace), namespace, seen)
    yield from _parts_of_values(function.__defaults__ or (), seen)
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The cell is empty.
            # Text in a closure is a prompt or a model's name. A number there is as often a counter.
            if not isinstance(cell.cell_contents, int | float | None):
                yield from _parts_of_values([cell.cell_contents], seen)


def _parts_of_object(thing: object, seen: set[int]) -> Iterator[object]:
    cls = thing if isinstance(thing, type) else type(thing)
    namespace = getattr(sys.modules.get(cls.__module__), "__dict__", {})
    source = _source_in(namespace.get("__file__") or "")
    yield cls.__qualname__
    yield from _parts_of_globals(source, _names_of(cls, namespace) | _names_of(thing, namespace), namespace, seen)
    # A class that is made in a function, or in a notebook, is not among its file's statements.
    if "<locals>" in cls.__qualname__ or not source.functions:
        yield from _parts_of_values((each for each in vars(cls).values() if isinstance(each, FunctionType)), seen)


def _parts_of_globals(
    source: _Source, names: set[str], namespace: Mapping[str, object], seen: set[int]
) -> Iterator[object]:
    statements, set_elsewhere = source.behind(names)
    yield from statements
    for name in set_elsewhere:  # As in another cell of a notebook.
        if isinstance(helper := namespace.get(name), FunctionType) and helper.__globals__ is namespace:
            yield from _parts_of(helper, seen)


def _source_in(file: str) -> _Source:
    linecache.checkcache(file)
    return _parsed("".join(linecache.getlines(file)))


def _names_of(thing: object, namespace: Mapping[str, object]) -> set[str]:
    return {name for name, value in list(namespace.items()) if value is thing}


def _globals_read_by(code: CodeType) -> set[str]:
    names = {step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    return names.union(*(_globals_read_by(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def _simple_statements(block: ast.AST) -> Iterator[ast.stmt]:
    """A module's statements, out of any `if`, `try` or `with`, and with one name to an import."""
    for node in ast.iter_child_nodes(block):
        if isinstance(node, ast.If | ast.Try | ast.ExceptHandler | ast.With):
            yield from _simple_statements(node)
        elif isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([name]), node) for name in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (ast.copy_location(ast.ImportFrom(node.module, [name], node.level), node) for name in node.names)
        elif isinstance(node, ast.stmt):
            yield node


def _is_movable(statement: ast.stmt) -> bool:
    return isinstance(statement, (*_DEFINITIONS, ast.Import, ast.ImportFrom))


def _names_set_by(statement: ast.stmt) -> set[str]:
    """The globals that it defines, or changes as `PROMPTS["a"] = ...` and `PROMPTS.update(...)` do."""
    if isinstance(statement, _DEFINITIONS):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    targets = [node for node in ast.walk(statement) if isinstance(getattr(node, "ctx", None), ast.Store)]
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(owner, "update" | "append" | "extend" | "insert" | "add" | "setdefault"))):
            targets.append(owner)
    own_variables = {
        inner for node in ast.walk(statement) if isinstance(node, ast.comprehension) for inner in ast.walk(node.target)
    }
    names = set()
    for target in set(targets) - own_variables:
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name):
            names.add(target.id)
    return names
