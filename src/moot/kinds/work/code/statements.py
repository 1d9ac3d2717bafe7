"""A program's top-level statements in any language, and which of them are the work."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from moot.reading.task import Task

Role = Literal["definition", "import", "assignment", "trial", "other"]
_ASKS_FOR_A_DEFINITION = re.compile(
    r"(?i)\b(?:function|method|class|type|struct|component|implement|helper|decorator|hook)s?\b"
)
_ASKS_FOR_MORE = re.compile(r"(?i)\b(?:script|program|tests?|cli|main)\b")


class Statement(NamedTuple):
    text: str
    """Its source, with the comments and blank lines before it."""
    tokens: tuple[str, ...]
    """Its canonical form."""
    role: Role
    """A `trial` is a test, a main function or a bare print."""
    binds: frozenset[str] = frozenset()
    uses: frozenset[str] = frozenset()
    calls: frozenset[str] = frozenset()
    is_dispensable: bool = False
    """For an import, whether it does nothing but bind its names."""
    without_main: "Statement | None" = None
    """For a class with a main method among others, the class without it."""


def defined_in(statements: Sequence[Statement]) -> frozenset[str]:
    return frozenset(name for each in statements if each.role == "definition" for name in each.binds)


def asks_for_definitions(task: Task, defined: frozenset[str]) -> bool:
    """If so, code that calls them is only an example. In a script, it is the work."""
    if not defined or task.entry_point:
        return bool(defined)
    prose = task.text.partition("```")[0]
    is_named = any(re.search(rf"(?<![\w.]){re.escape(name)}[(`<]", task.text) for name in defined)
    return not _ASKS_FOR_MORE.search(prose[:200]) and bool(is_named or _ASKS_FOR_A_DEFINITION.search(prose))


def without_examples(statements: Sequence[Statement]) -> list[Statement]:
    """Less its tests, the code that tries out its definitions, and the data for that."""
    statements = [each.without_main or each for each in statements]
    tried = defined_in(statements)
    needed = _needed_by(statements)
    examples: set[int] = set()
    results: set[str] = set()
    for at, each in enumerate(statements):
        tries = each.role in ("assignment", "other") and bool(each.calls & tried or each.uses & results)
        # It may set up what a definition reads, as `TABLE = build()` and `TABLE.update(build())` do.
        sets_up = bool(each.binds & (needed | tried) or (each.role == "other" and each.uses & needed))
        if (each.role == "trial" or tries) and not sets_up:
            examples.add(at)
            results |= each.binds
    fed = {name for at in examples for name in statements[at].uses}
    rest = [each for at, each in enumerate(statements) if at not in examples]
    still_used = {name for each in rest for name in each.uses - each.binds}

    def is_only_for_examples(each: Statement) -> bool:
        return each.role in ("assignment", "import") and bool(each.binds & fed) and not each.binds & still_used

    return [each for each in rest if not is_only_for_examples(each)]


def _needed_by(statements: Sequence[Statement]) -> set[str]:
    """The top-level variables and trials that the definitions depend on, directly or not."""
    uses_of: dict[str, set[str]] = defaultdict(set)
    for each in statements:
        for name in each.binds if each.role in ("assignment", "trial") else ():
            uses_of[name] |= each.uses
    pending = [name for each in statements if each.role == "definition" for name in each.uses]
    needed = set()
    while pending:
        if (name := pending.pop()) in uses_of and name not in needed:
            needed.add(name)
            pending += uses_of[name]
    return needed


def with_variables_numbered(statements: Sequence[Statement]) -> list[Statement]:
    """For a Python script, whose top-level variables are as local as a function's if it reads them itself."""
    if any(each.uses & {"globals", "locals", "vars", "eval", "exec"} for each in statements):
        return list(statements)
    own = {name for each in statements if each.role in ("assignment", "other") for name in each.binds if name.islower()}
    own -= {name for each in statements if each.role in ("definition", "import") for name in each.binds}
    uses = Counter(token for each in statements if each.role != "import" for token in each.tokens if token in own)
    numbers = {name: f"<{at}>" for at, name in enumerate(uses) if uses[name] > 1 and not name.startswith("__")}
    return [
        each
        if each.role == "import"
        else each._replace(tokens=tuple(numbers.get(token, token) for token in each.tokens))
        for each in statements
    ]


def canonical_tokens(statements: Sequence[Statement]) -> tuple[str, ...]:
    """Imports in any order, and those that are not used left out; the rest in its order."""
    used = {name for each in statements if each.role != "import" for name in each.uses}
    imports = [each for each in statements if each.role == "import"]
    needed = [each for each in imports if not each.is_dispensable or each.binds & used]
    distinct = {each.tokens: each for each in needed}
    names = [name for each in distinct.values() for name in each.binds]
    # Where two imports bind one name, their order decides which holds.
    ordered = sorted(distinct) if len(set(names)) == len(names) else list(distinct)
    rest = [each.tokens for each in statements if each.role != "import"]
    return tuple(token for tokens in (*ordered, *rest) for token in tokens)
