"""`Panel.vote_many`, with invented seats."""

import runpy
import sys
from pathlib import Path
from types import ModuleType

import pytest
from pydantic import BaseModel

import moot
from moot.batch.code_digest import code_digest


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def echo(prompt):
    return prompt.task[4:]


def raises(prompt):
    raise ConnectionError("down")


@pytest.mark.parametrize("fault", [raises, lambda prompt: "Error: 503 Service Unavailable"])
def test_an_outage_is_a_failed_panel_and_just_its_seats_are_asked_again(fault):
    calls, down = [], {"bo", "cy"}

    def seat(name):
        return lambda prompt: calls.append(name) or (fault if name in down else echo)(prompt)

    def run():
        calls.clear()
        panel = moot.Panel({name: seat(name) for name in ("ann", "bo", "cy")})
        return panel.vote_many(["Say 1", {"id": "two", "task": "Say 2"}], out="out.jsonl")

    first = run()
    assert [(result.id, result.status) for result in first] == [(None, "failed"), ("two", "failed")]
    assert first.errors[1].startswith("panel 1: seats failed, so the quorum was missed; seat bo")
    down.clear()
    assert ([result.value for result in run()], sorted(calls)) == (["1", "2"], ["bo", "bo", "cy", "cy"])
    assert ([result.value for result in run()], calls) == (["1", "2"], [])
    assert [result.value for result in moot.score("out.jsonl")] == ["1", "2"]


def test_a_function_may_be_mended_only_while_none_of_its_replies_is_kept():
    def run(ann, bo):
        seats = [moot.Seat(id="ann", function=ann, samples=2), moot.Seat(id="bo", function=bo, samples=2)]
        return moot.Panel(seats).vote_many(["Say 1"], out="out.jsonl")[0]

    ann, other_ann = (
        lambda prompt: "1",
        lambda prompt: "2",
    )
    broken, mended = (
        lambda prompt: 1 / 0,
        lambda prompt: "1",
    )
    assert run(ann, broken).status == "failed"
    with pytest.raises(moot.UsageError, match="the code of seat ann changed"):
        run(other_ann, mended)
    assert run(ann, mended).clusters[0].size == 4
    with pytest.raises(moot.UsageError, match="the code of seat bo changed"):
        run(ann, broken)


def test_a_faulty_task_costs_only_itself():
    results = moot.Panel([echo]).vote_many(["", None, {"task": "Say 1", "context": object()}, "Say 2"])
    assert [result.value for result in results] == [None, None, None, "2"]
    assert [result.error.place.field for result in results[:3]] == ["task", "task", "context"]


def test_one_task_is_not_taken_for_many():
    with pytest.raises(moot.UsageError, match="tasks"):
        moot.Panel([echo]).vote_many({"task": "Say 1"})


def test_a_run_with_a_profile_and_a_pydantic_schema_goes_on():
    class Count(BaseModel):
        n: int

    history = [{"expected": n, "answers": [n, n, n + n % 2]} for n in range(40)]
    calls = []
    for _ in range(2):
        panel = moot.Panel({"agent-1": lambda prompt: calls.append(1) or {"n": 1}}, profile=moot.fit(history))
        assert panel.vote_many(["Count."], out="out.jsonl", schema=Count)[0].value == {"n": 1}
    assert calls == [1]


MODULE = """
import functools, json
from os import getcwd

PROMPTS = {"system": "Be brief."}
PROMPTS["user"] = "Say it."
PROMPTS.update(tone="dry")
try:
    LIMIT = 5
except ValueError:
    pass
UNUSED = 1

def deep(text): return text[:LIMIT]
def helper(text): return deep(text) + str(PROMPTS)
def unrelated(): return "other"
def logged(function):
    @functools.wraps(function)
    def wrapper(prompt): return function(prompt)
    return wrapper

def plain(prompt, model="oak"):
    return helper(prompt)  # A comment.
@logged
async def decorated(prompt): return [helper(each) for each in prompt]
def make(model): return lambda prompt: helper(model)
class Agent:
    def __call__(self, prompt): return self.ask(prompt)
    def ask(self, prompt): return helper(prompt)

SEATS = [plain, decorated, make("pine"), functools.partial(plain, model="elm"), Agent(), Agent().ask]
"""


def digests(source, monkeypatch):
    path = Path(f"agents{len(list(Path().iterdir()))}.py").absolute()
    path.write_text(source)
    module = ModuleType("invented_agents")
    vars(module).update(runpy.run_path(str(path), run_name=module.__name__))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    return list(map(code_digest, module.SEATS))


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("text[:LIMIT]", "text[LIMIT:]", range(6)),
        ("LIMIT = 5", "LIMIT = 6", range(6)),
        *((word, "other", range(6)) for word in ("brief", "Say it", "dry")),
        ('"oak"', '"fir"', [0, 3]),
        ("return function(prompt)", "return function(prompt[1:])", [1]),
        ('"pine"', '"fir"', [2]),
        ('"elm"', '"fir"', [3]),
        ("return self.ask(prompt)", "return 4", [4, 5]),
        ("# A comment.", "# Another.\n\n", []),
        ("UNUSED = 1", "UNUSED = 2\nprompt = 3", []),
        ('"other"', '"changed"', []),
        ("functools, json", "functools", []),
    ],
)
def test_a_digest_follows_what_the_function_depends_on(old, new, changed, monkeypatch):
    before, after = digests(MODULE, monkeypatch), digests(MODULE.replace(old, new), monkeypatch)
    assert [place for place in range(6) if before[place] != after[place]] == list(changed)


def test_a_function_with_no_source_has_a_digest_too():
    assert len({code_digest(eval(f"lambda prompt: {answer}")) for answer in (4, 4, 5)} | {code_digest(str)}) == 3
