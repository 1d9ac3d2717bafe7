import json
import subprocess
import sys

import pytest
from panels import by_models

import moot
from moot.cli import main

PLUGIN = """
import moot

class Shout(moot.Kind):
    name = "shout"
    def read(self, reply, task):
        return reply.answer.upper()
"""


class Words(moot.SplitKind):
    name = "words"

    def read(self, reply, task):
        return tuple(reply.answer.split())

    def show(self, words):
        return list(words)

    def split(self, values, align_by):
        places = range(min(map(len, values.values()), default=0))
        return [moot.Part((at,), Word(), {seat: words[at] for seat, words in values.items()}) for at in places]

    def assemble(self, winners):
        return " ".join(winners.values())


class Word(moot.Kind):
    name = "word"

    def read(self, reply, task):
        return reply.answer


class Mean(moot.PooledKind):
    name = "mean"

    def read(self, reply, task):
        return float(reply.answer)

    def pool(self, values, weights, task):
        return moot.Pool(sum(v * w for v, w in zip(values, weights, strict=True)) / sum(weights), step=2)

    def distance(self, value, pooled):
        return value - pooled


def test_a_users_kind_may_vote_part_by_part():
    result = moot.score("Say it.", by_models("a b x", "a x c", "x b c"), kind=Words())
    assert (result.value, result.assembled, result.kind) == ("a b c", True, "words")


def test_a_users_kind_may_pool():
    result = moot.score("Guess.", by_models("9", "10", "11", "10"), kind=Mean)
    assert (result.value, result.spread, result.decision) == (10, 0.5, "accept")


def test_a_fault_in_a_users_kind_names_it():
    class Broken(Mean):
        def pool(self, values, weights, task):
            raise ValueError

    with pytest.raises(moot.InputError, match="kind: mean failed: ValueError"):
        moot.score("Guess.", ["9"], kind=Broken())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kind": "numbr"}, "'numbr' is not a kind of answer; those are auto, choice"),
        ({"kind": len}, "should be a name or a moot.Kind"),
        ({"kind": "date", "by_field": True}, "by_field: goes with the kind record"),
        ({"kind": "choice"}, "needs `options`"),
    ],
)
def test_a_kind_that_cannot_be_used_says_why(settings, message):
    with pytest.raises(moot.MootError, match=message):
        moot.score("Which?", ["4"], **settings)


def test_a_kind_from_an_entry_point_is_found_by_name(tmp_path):
    (tmp_path / "shouting.py").write_text(PLUGIN)
    (info := tmp_path / "shouting-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: shouting\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[moot.kinds]\nshout = shouting:Shout\n")
    panel = json.dumps({"kind": "shout", "answers": ["go", "Go"]})
    command = [sys.executable, "-m", "moot", "score", "--json"]
    done = subprocess.run(command, input=panel, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["value"] == "GO"


def test_a_file_of_panels_cannot_make_moot_import_code(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trap.py").write_text("open('ran', 'w').close()")
    (tmp_path / "panels.json").write_text(json.dumps({"kind": "trap:Kind", "answers": ["go"]}))
    assert main(["score", "panels.json", "--json"]) == 1
    assert "is not a kind of answer" in capsys.readouterr().out
    assert not (tmp_path / "ran").exists()


class Whole(moot.Kind):
    name = "whole"

    def read(self, reply, task):
        return int(reply.answer)


@pytest.mark.parametrize("kind", ["number", Whole()])
def test_options_hold_under_any_kind(kind):
    result = moot.score("?", ["3", "3", "2"], kind=kind, options=["1", "2"])
    assert [ballot.status for ballot in result.ballots] == ["unreadable", "unreadable", "voted"]


@pytest.mark.parametrize("kind", ["text", Whole()])
def test_arithmetic_is_checked_under_any_kind(kind):
    result = moot.score("What is 17 * 24?", [{"model": name, "output": "418"} for name in "wxyz"], kind=kind)
    assert result.reason_codes[0] == "wrong_by_calculation"
    assert "agreement" not in result.reason_codes


def test_a_fault_in_reading_one_reply_costs_only_that_vote():
    result = moot.score("?", ["1", "1", "x"], kind=Whole())
    assert (result.value, result.ballots[2].status) == (1, "unreadable")
    assert "ValueError" in result.ballots[2].reason


def test_a_comparison_must_give_a_relation():
    class Careless(Whole):
        def compare(self, one, other):
            return True

    with pytest.raises(moot.InputError, match=r"moot\.Relation"):
        moot.score("?", ["1", "2"], kind=Careless())


def test_a_built_in_name_cannot_be_taken():
    class Impostor(Whole):
        name = "number"

    with pytest.raises(moot.UsageError, match="another `name`"):
        moot.score("?", ["1"], kind=Impostor())
