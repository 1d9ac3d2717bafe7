import json
import pickle
from pathlib import Path
from typing import get_args

import pytest
from panels import by_models
from simulation import simulate

import moot
from moot.api.score_settings import PanelKeywords
from moot.cli import main
from moot.files.panel_file import read_panel_file
from moot.files.tasks import read_tasks
from moot.server.requests import ConsensusRequest
from moot.types.reasons import ReasonCode
from moot.types.settings import SETTINGS

SKILLS = {"ace": 0.9, "bee": 0.8, "cat": 0.8}
SUM = "What is 17 * 24?"


class Digits(moot.Kind):
    name = "digits"

    def read(self, reply, task):
        return reply.answer


class Revised(Digits):
    version = 2


def unanimous(output):
    return [{"agent_id": name, "output": output} for name in SKILLS]


def test_no_reason_quotes_a_confidence_that_a_check_has_lowered():
    result = moot.score(SUM, by_models("418", "418", "418", "408", "407"))
    assert (result.confidence, result.reason_codes) == (0, ("wrong_by_calculation", "prior_confidence"))


def test_every_door_holds_a_sum_to_its_calculation():
    profile = moot.fit(simulate(SKILLS, 200))
    poll = moot.Scorer(profile=profile).poll(SUM)
    while not poll.settled:
        poll.record("418")
    live = moot.Panel({name: lambda prompt: "418" for name in SKILLS}, profile=profile).vote_sync(SUM)
    for result in (moot.score(SUM, by_models("418", "418", "418")), poll.result(), live):
        assert (result.decision, result.reason_codes[0]) == ("escalate", "wrong_by_calculation")


def test_the_gate_comes_after_the_checks():
    result = moot.score(SUM, by_models("418", "418", "418"), require="418", max_risk="high")
    assert (result.passed, result.reason_codes[:2]) == (False, ("gate_refuted", "wrong_by_calculation"))


def test_a_certificate_holds_for_one_vote_key():
    def keyed(answer):
        return answer | {"model": answer["agent_id"], "output": {"good": answer["output"], "other": "7"}}

    history = [panel | {"answers": list(map(keyed, panel["answers"]))} for panel in simulate(SKILLS, 400)]
    profile = moot.fit(history, max_error=0.15, vote_key="good")
    same, other = (moot.score("", map(keyed, unanimous("1")), profile=profile, vote_key=k) for k in ("good", "other"))
    assert (same.reason_codes[0], other.reason_codes[0], other.decision) == ("certified", "settings_changed", "verify")


def test_under_another_method_the_weights_serve_and_the_certificate_does_not():
    profile = moot.fit(simulate(SKILLS, 400), max_error=0.15, kind=Digits())
    before, after = (moot.score("", unanimous("1"), profile=profile, kind=kind) for kind in (Digits(), Revised()))
    assert (before.decision, after.decision, after.reason_codes[0]) == ("accept", "verify", "method_changed")
    assert "fit it again" in after.reasons[0]
    assert after.clusters[0].weight == before.clusters[0].weight


def test_method_changes_with_whatever_decides_a_result():
    variants = [
        *({}, {"match": "rules"}, {"strategy": "majority_vote"}, {"quorum": 1}, {"vote_key": "a"}, {"kind": "number"}),
        *({"require": "1"}, {"answer_path": "a"}, {"kind": Digits()}, {"kind": Revised()}, {"scale": "ordinal"}),
        {"reader": lambda output: output},
        {"reader": lambda output: output.strip()},
        *({"profile": moot.fit(simulate(SKILLS, 30, seed=seed))} for seed in (1, 2)),
    ]
    methods = [moot.score("", unanimous("1"), **variant).method for variant in variants]
    assert len(set(methods)) == len(variants)
    assert moot.score("Who?", ["Ann", "Bo"]).method == methods[0]


def test_a_table_may_give_any_setting(tmp_path, capsys):
    rows = ["id,agent,output,by_field,vote_key,kind", 'r,a,"{""x"": 1, ""y"": 1}",yes,,', 'r,b,"{""x"": 1}",,,']
    rows += ['k,a,"{""v"": ""2.10""}",,v,version', 'k,b,"{""v"": ""2.1""}",,,']
    (tmp_path / "panels.csv").write_text("\n".join(rows))
    assert main(["score", str(tmp_path / "panels.csv"), "--json"]) == 0
    record, keyed = map(json.loads, capsys.readouterr().out.splitlines())
    assert (record["kind"], keyed["kind"], keyed["status"]) == ("record", "version", "tie")


def test_every_door_takes_every_setting(tmp_path, capsys):
    given = {"kind": "auto", "options": ["a", "b"], "quorum": 1, "scale": "ordinal", "by_field": False}
    given |= {"align_by": "sku", "vote_key": "v", "require": "a", "veto": ["b"], "max_risk": "low"}
    given |= {"tools": ["ping"], "sql_schema": "CREATE TABLE t (a int)", "entry_point": "main"}
    given |= {"stop_on": "high", "stop_voices": 2}
    assert given.keys() == SETTINGS.keys() == PanelKeywords.__annotations__.keys()
    assert given.keys() <= ConsensusRequest.model_fields.keys()
    lines = [f"{name} = {json.dumps(value)}" for name, value in given.items()]
    (tmp_path / "panel.toml").write_text("\n".join([*lines, "[[seat]]", 'function = "os:getcwd"']))
    assert read_panel_file(tmp_path / "panel.toml").keys() >= given.keys()
    (tmp_path / "tasks.json").write_text(json.dumps({"task": "Rate it.", **given}))
    assert next(read_tasks(tmp_path / "tasks.json")).data.keys() >= given.keys()
    for command in ("score", "settle", "fit", "audit", "vote"):
        main([command, "--help"])
        shown = capsys.readouterr().out
        assert all(f"--{name.replace('_', '-')}" in shown for name in given)


def test_the_docs_list_every_reason_code():
    page = (Path(__file__).parents[2] / "docs" / "scoring.md").read_text(encoding="utf-8")
    assert [code for code in get_args(ReasonCode) if f"`{code}`" not in page] == []


def test_a_task_alone_says_that_the_answers_are_missing():
    with pytest.raises(moot.UsageError, match="answers: are missing"):
        moot.score("What is 2+2?")
    with pytest.raises(moot.UsageError, match=r"absent\.jsonl"):
        moot.score("absent.jsonl")


def test_a_failed_panel_keeps_its_place_and_lets_nothing_through():
    results = moot.score(
        [{"answers": ["1"]}, {"id": "bad", "answers": [{"output": "1", "weight": -1}]}, {"answers": ["3"]}]
    )
    assert [result.value for result in results] == ["1", None, "3"]
    assert (results[1].id, results[1].decision, results[1].passed) == ("bad", "escalate", False)
    assert results[1].error.place == moot.Place(panel=1, field="answers[0].weight")


def test_an_error_in_a_table_carries_its_line_and_column_to_another_process(tmp_path):
    (tmp_path / "panels.csv").write_text("id,agent,output,weight\nq,a,1,1\nq,b,1,-1\n")
    [failed] = moot.score(tmp_path / "panels.csv")
    error = pickle.loads(pickle.dumps(failed.error))
    assert (error.place.line, error.place.column, error.cause) == (3, "weight", "should be greater than or equal to 0")
