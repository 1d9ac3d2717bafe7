"""`moot` exports every type that a caller can be handed, and each public name is documented, with an example that runs.

Examples are doctests. They run in an empty folder, with `moot` and a small fitted `profile` in their globals.
They download nothing: those that need the local models use the copies that earlier tests fetched.
"""

import ast
import doctest
import inspect
import itertools
import json
import re
import textwrap
from pathlib import Path
from typing import get_args, get_origin, get_type_hints, is_typeddict

import pytest
from pydantic import BaseModel

import moot
from moot.api.sources import PanelSource

KIND_MEMBERS = {"name", "version", "read", "key", "show", "compare"}
PROMISED = {
    moot.Kind: KIND_MEMBERS,
    moot.SplitKind: KIND_MEMBERS | {"split", "assemble"},
    moot.PooledKind: KIND_MEMBERS | {"pool", "distance"},
    moot.Reply: {"output", "task", "text", "data", "answer"},
    moot.Task: {"text", "options"},
}
"""Of these classes, docs/kinds.md promises only some members. The rest serve moot's own kinds."""

PUBLIC = {name: getattr(moot, name) for name in moot.__all__ if name != "__version__"}
CHECKED = sorted(PUBLIC)
CLASSES = [name for name in CHECKED if inspect.isclass(PUBLIC[name])]
MODELS = [name for name in CLASSES if issubclass(PUBLIC[name], BaseModel)]


def is_moots(thing):
    return getattr(thing, "__module__", "").partition(".")[0] == "moot"


def own_classes(cls):
    """The class and those of its bases that moot defines."""
    return [base for base in cls.__mro__ if is_moots(base)]


def is_promised(cls, name):
    return name in PROMISED[cls] if cls in PROMISED else name[0] != "_"


def functions_of(public):
    """A public function itself, or the public methods and properties of a class."""
    if not inspect.isclass(public):
        return [public]
    members = [member for cls in own_classes(public) for name, member in vars(cls).items() if is_promised(public, name)]
    unwrapped = [
        getattr(member, "fget", None) or getattr(member, "func", None) or getattr(member, "__func__", member)
        for member in members
    ]
    return [function for function in unwrapped if inspect.isfunction(function) and is_moots(function)]


def fields_of(cls):
    return [name for base in own_classes(cls) for name in inspect.get_annotations(base) if is_promised(cls, name)]


def classes_in(hint):
    """moot's classes at any depth of a type hint."""
    if isinstance(hint, list):  # The arguments of a Callable.
        return {cls for part in hint for cls in classes_in(part)}
    outer = get_origin(hint) or hint
    own = {outer} if inspect.isclass(outer) and is_moots(outer) else set()
    return own | classes_in(list(get_args(hint)))


def hints_of(thing):
    return get_type_hints(thing, localns=PUBLIC | {"PanelSource": PanelSource})


def fields_with_docstrings(cls):
    found = set()
    for base in own_classes(cls):
        body = ast.parse(textwrap.dedent(inspect.getsource(base))).body[0].body
        for field, following in itertools.pairwise(body):
            if isinstance(field, ast.AnnAssign) and isinstance(following, ast.Expr):
                found.add(field.target.id)
    return found


def undocumented_arguments(function, docstring):
    """The arguments with no entry under `Args:`. For `**keywords`, an entry for each keyword will do."""
    section = re.search(r"^Args:\n((?: .*\n?)+)", inspect.cleandoc(docstring or ""), re.MULTILINE)
    entries = set(re.findall(r"^    \**(\w+):", section[1], re.MULTILINE)) if section else set()
    missing = set()
    for name in inspect.signature(function).parameters.keys() - {"self", "cls"} - entries:
        keywords = [cls for cls in classes_in(hints_of(function).get(name)) if is_typeddict(cls)]
        missing |= hints_of(keywords[0]).keys() - entries if keywords else {name}
    return missing


@pytest.fixture(scope="module")
def profile():
    return moot.fit([{"expected": n, "answers": [n, n, n + n % 2]} for n in range(40)])


def test_the_docs_name_each_member_that_is_promised():
    page = (Path(__file__).parents[1] / "docs/kinds.md").read_text()
    assert [name for names in PROMISED.values() for name in names if not re.search(rf"[`.]{name}[`(]", page)] == []


@pytest.mark.parametrize("name", CHECKED)
def test_every_type_that_is_returned_or_held_is_exported(name):
    public = PUBLIC[name]
    hints = [hints_of(function).get("return") for function in functions_of(public)]
    if inspect.isclass(public):
        field_hints = hints_of(public)
        hints += [field_hints[field] for field in fields_of(public)]
    assert {cls for cls in classes_in(hints) if PUBLIC.get(cls.__name__) is not cls} == set()


def test_every_error_is_exported():
    errors = {name: cls for name, cls in vars(moot.errors).items() if inspect.isclass(cls) and is_moots(cls)}
    assert errors.items() <= PUBLIC.items()


@pytest.mark.parametrize("name", CHECKED)
def test_every_argument_is_documented(name):
    public = PUBLIC[name]
    for function in functions_of(public):
        assert function.__doc__, f"{function.__qualname__} has no docstring"
        missing = undocumented_arguments(function, function.__doc__)
        for cls in own_classes(public) if inspect.isclass(public) else ():  # Methods may share their arguments.
            missing &= undocumented_arguments(function, cls.__doc__)
        assert missing == set(), function.__qualname__
    if inspect.isclass(public):
        for constructor in (vars(public).get("__init__"), vars(public).get("__new__")):
            if constructor and is_moots(constructor):
                fields = {name for base in own_classes(public) for name in inspect.get_annotations(base)}
                assert undocumented_arguments(constructor, public.__doc__) <= fields


@pytest.mark.parametrize("name", CLASSES)
def test_every_field_is_documented(name):
    cls = PUBLIC[name]
    listed = re.findall(r"^ +(\w+): ", cls.__doc__, re.MULTILINE)
    inherited = [field for field in fields_of(cls) if field not in inspect.get_annotations(cls)]
    mentioned = [field for field in inherited if f"`{field}`" in cls.__doc__]
    assert set(fields_of(cls)) - {*listed, *mentioned, *fields_with_docstrings(cls), "model_config"} == set()


@pytest.mark.parametrize("name", CHECKED)
def test_every_name_has_an_example_that_runs(name, profile, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setenv("MOOT_HOME", str(tmp_path / "home"))
    public = PUBLIC[name]
    assert ">>> " in (public.__doc__ or ""), f"{name} has no example"
    runner, report = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS), []
    for example in doctest.DocTestFinder().find(public, name, globs={"moot": moot, "profile": profile}):
        runner.run(example, out=report.append)
    assert not runner.failures, "".join(report)


@pytest.mark.parametrize("name", sorted(set(MODELS) - {"Seat"}))  # A seat holds a function, so it has no schema.
def test_schemas_have_a_description_without_the_example(name):
    schema = PUBLIC[name].model_json_schema()
    assert schema["description"]
    assert ">>>" not in json.dumps(schema)
