"""What every kind must do, a user's too."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from panels import groups, seats

import moot
from moot.engine.grouping import group
from moot.kinds.registry import BUILT_IN
from moot.types.base import MAX_TEXT_BYTES


class Near(moot.Kind):
    """Its sameness is not transitive, which the engine has to cope with."""

    name = "near"

    def read(self, reply, task):
        return (
            int(reply.answer) if reply.answer.isascii() and reply.answer.isdigit() and len(reply.answer) < 9 else None
        )

    def compare(self, one, other):
        return moot.Relation.SAME if abs(one - other) <= 1 else moot.Relation.APART


AMOUNTS = ["5", "five", "5 km", "5 m", "5000 m", "It is 5.", "6", "50%", "0.5"]
RECORDS = [{"a": 1}, {"a": 1.0}, {"a": 2, "b": "x"}, '{"b": "X", "a": 2}', {"a": 1, "c": [{"d": 1}, {"d": 2}]}]
# For each kind: a task, its settings, and replies of which the first two are the same answer.
SAMPLES = {
    "auto": ("Which?", {}, [*AMOUNTS, "Smith", "John Smith", "Jane Smith", "2021", "1 May 2021", {"a": 1}]),
    "choice": ("Pick.", {"options": ["tea", "ale", "gin"]}, ["tea", "I pick tea.", "Ale", "B", "tea or ale"]),
    "yes_no": ("Open?", {}, ["yes", "Yes, since May.", "No.", "true", "false"]),
    "number": ("Go on.", {}, AMOUNTS),
    "quantity": ("Go on.", {}, AMOUNTS),
    "date": ("Go on.", {}, ["1 May 2021", "It was on 2021-05-01.", "2021", "May 2021", "2 May 2021"]),
    "time": ("Go on.", {}, ["17:00", "At 5 pm.", "5 pm UTC", "5 pm EST", "5 am"]),
    "version": ("Go on.", {}, ["2.10", "It came in v2.10.", "2.1", "2.10.0", "3"]),
    "identifier": ("Go on.", {}, ["INV-42", "It is inv-42.", "INV-24", "0042", "42"]),
    "expression": ("Go on.", {}, ["x+1", "1 + x", "x-1", "2", "sqrt(2)/2"]),
    "structured": ("Go on.", {}, [*RECORDS, [1, 2], "[2, 1]"]),
    "text": ("Who?", {}, ["John Smith", "It is John Smith.", "Smith", "Jane Smith", "Oslo or Bergen", "Oslo"]),
    "record": ("Extract.", {}, RECORDS),
    "rating": ("Rate it from 1 to 5.", {}, [4, "Rating: 4", "4/5", 5, 1, "2", "9"]),
    "set": (
        "Which ones?",
        {},
        ["- Milk\n- Soy", "Soy and milk.", "Milk", ["Milk", "Eggs"], "Milk, soy, eggs", "None."],
    ),
    "ranking": (
        "Rank them.",
        {},
        ["tin, lead, gold", "1. Tin\n2. Lead\n3. Gold", "gold > lead > tin", ["lead", "tin"]],
    ),
    "tool_call": (
        "Go on.",
        {},
        [
            "[ping(a=1, b=2)]",
            {"name": "ping", "arguments": {"b": 2, "a": 1}},
            "[ping(a=2)]",
            "[pong(a=1), ping(a=1)]",
            "[]",
        ],
    ),
    "code": (
        "Write f.",
        {},
        [
            "def f(x):\n    return x",
            "```py\ndef f(y): return y\n```",
            "def f(x):\n    return -x",
            "def f(x):\n    return x + 1",
            "def f(:",
        ],
    ),
    "sql": (
        "Go on.",
        {"sql_schema": "CREATE TABLE t (a int, b int)"},
        [
            "SELECT a FROM t",
            "select x.a from T x;",
            "SELECT b FROM t",
            "SELECT a FROM t WHERE b = b",
            "SELECT c FROM t",
        ],
    ),
    "shell": ("Go on.", {}, ["ls -l 'a'", "Run `ls -l a`.", "ls -a", "ls -l a > b", "ls -l a >> b"]),
    "diff": (
        "Go on.",
        {},
        ["@@ -1 +1 @@\n-a\n+b", "--- f\n+++ f\n@@ -1 +1 @@\n-a\n+b", "@@ -9 +9 @@\n-a\n+b", "@@ -1 +1 @@\n-a\n+c"],
    ),
    "estimate": ("Go on.", {}, ["5 km", "About 5000 m.", "4-7 km", "6", "5 kg", "900 km"]),
    "probability": ("Go on.", {}, ["75%", "0.75", "1 in 4", "I put it at 70%.", "7/10", "7"]),
    "findings": (
        "Review it.",
        {},
        [
            "- The query has no limit.",
            {"findings": ["The query has no limit."]},
            "- The key is logged.",
            "- The query has no limit.\n- The retry never stops.",
        ],
    ),
    "claims": (
        "Sum it up.",
        {},
        ["Sales rose by 5%.", "- Sales rose by 5%.", "Sales fell by 5%.", "The plant closed in May. Sales rose by 5%."],
    ),
    "near": ("Go on.", {}, ["1", "2", "3", "4", "0"]),
}
NO_VOTES = ["", "I don't know.", None, "<think>so far"]
PIECES = [*"{}[]\"':,.-*#|>`\\\n\0 ", "1", "a", "Answer:", "```", "1. ", "not ", "\\boxed{", "\ud83d", "東京"]
every_kind = pytest.mark.parametrize("name", SAMPLES)
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def scorer(name):
    return moot.Scorer(kind=Near() if name == "near" else name, match="rules", **SAMPLES[name][1])


def panel(name, answers):
    return scorer(name).with_defaults(moot.RecordedPanel.parse({"task": SAMPLES[name][0], "answers": answers}))


def panels_of(name):
    return st.lists(st.sampled_from(SAMPLES[name][2] + NO_VOTES), min_size=1, max_size=7).map(seats)


def test_every_built_in_kind_has_samples():
    assert {kind.name for kind in BUILT_IN} == SAMPLES.keys() - {"auto", "near"}


@every_kind
def test_it_joins_what_is_the_same_and_counts_no_silence(name):
    silences = [each for each in NO_VOTES if name != "tool_call" or each != "I don't know."]  # That is "no call".
    result = scorer(name).score(panel(name, seats(SAMPLES[name][2][:2] + silences)))
    assert groups(result) == [[0, 1]]
    assert result.kind == ("number" if name == "auto" else name)


@every_kind
def test_comparing_is_symmetric(name):
    grouped = group(panel(name, seats(SAMPLES[name][2])), scorer(name).engine.matching)
    assert len(grouped.clusters) > 1
    for one, other in combinations(grouped.votes.values(), 2):
        assert grouped.are_same(one, other) == grouped.are_same(other, one)


@every_kind
@seeded
@given(st.data())
def test_order_never_matters(name, data):
    answers = data.draw(panels_of(name))
    one, other = (scorer(name).score(panel(name, order)) for order in (answers, data.draw(st.permutations(answers))))
    assert one.model_dump(exclude={"ballots"}) == other.model_dump(exclude={"ballots"})
    assert list(one.ballots) == sorted(other.ballots, key=lambda ballot: ballot.agent_id)


@every_kind
@seeded
@given(st.data())
def test_sameness_never_chains(name, data):
    grouped = group(panel(name, data.draw(panels_of(name))), scorer(name).engine.matching)
    for members in grouped.clusters:
        assert all(
            grouped.are_same(grouped.votes[one], grouped.votes[other]) for one, other in combinations(members, 2)
        )


@every_kind
@pytest.mark.parametrize("unit", ["word ", "[", "1, ", "- a\n", "*a", "> "])
def test_a_reply_at_the_size_limit_gives_a_value_no_larger(name, unit):
    reply = unit * (MAX_TEXT_BYTES // len(unit))
    result = scorer(name).score(panel(name, seats([reply, *SAMPLES[name][2][:2]])))
    assert len(str(result.ballots[0].value)) <= len(reply)
    assert any({1, 2} <= set(members) for members in groups(result))


@every_kind
@seeded
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(), min_size=1, max_size=2))
def test_no_reply_crashes_it(name, outputs):
    result = scorer(name).score(panel(name, seats(outputs + SAMPLES[name][2][:2])))
    assert sum(cluster.size for cluster in result.clusters) == sum(b.status == "voted" for b in result.ballots)
    assert len(result.reason_codes) == len(result.reasons)
    assert moot.Consensus.model_validate_json(result.model_dump_json()) == result
