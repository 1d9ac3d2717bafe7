"""`moot audit` and `moot.audit` on each form of input. All answers are invented."""

import io
import json
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import moot
from moot.cli import main

ROWS = [
    {"task": "T1", "cond": "A", "agent": "x", "choice": "a", "concerns": ["Pricey, and more; much more", "It's late"]},
    {"task": "T1", "cond": "A", "agent": "y", "choice": "b", "concerns": ["Pricey, and more; much more"]},
    {"task": "T1", "cond": "A", "agent": "z", "choice": "a", "concerns": []},
]
FRAME = pd.DataFrame(ROWS)
HISTORY = [
    {"id": n, "answers": [{"agent_id": name, "output": str(n % (at + 2))} for at, name in enumerate("xyz")]}
    for n in range(40)
]
FORMS = {
    "document": json.dumps({"answers": ROWS}, indent=2),
    "array": json.dumps(ROWS),
    "lines": "\n".join(map(json.dumps, ROWS)),
    "pandas": FRAME.to_csv(),
    "json cells": FRAME.assign(concerns=FRAME.concerns.map(json.dumps)).to_csv(index=False, sep=";"),
    "bars": FRAME.assign(concerns=FRAME.concerns.map("|".join)).rename(columns={"cond": "Condition"}).to_csv(),
    "columns": FRAME.assign(concern_1=FRAME.concerns.str[0], concern_2=FRAME.concerns.str[1])
    .drop(columns="concerns")
    .to_csv(),
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")

    def run(text, *arguments):
        Path("input").write_text(text, encoding="utf-8")
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return (main(["audit", "--match", "rules", *arguments]), *capsys.readouterr())

    return run


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("arguments", [["input"], ["-"], ["--answers=input"], ["--answers", "input"]])
def test_every_form_of_file_gives_one_result(run, form, arguments):
    status, out, _ = run(FORMS[form], *arguments, "--json")
    assert (status, out.count("\n")) == (0, 1)
    assert json.loads(out) == moot.audit(ROWS, match="rules").model_dump(mode="json")


@pytest.mark.parametrize("source", [FRAME, pl.DataFrame(ROWS), {"answers": ROWS}, iter(ROWS)])
def test_every_form_in_python_gives_one_result(source):
    assert moot.audit(source, match="rules") == moot.audit(ROWS, match="rules")


def test_a_table_may_give_options_and_no_concerns(run):
    status, out, _ = run("task,cond,agent,choice,options\n1,A,x,a,a|b|c|d\n1,A,y,a,\n", "input")
    assert status == 0
    assert out.startswith("Among 2 agents, 100% of pairs make the same choice (25% by chance).")


def test_the_example_says_that_it_is_invented(run):
    status, out, _ = run("")
    assert status == 0
    assert out.startswith('"mixed models" covers the most')
    assert "invented example" in out.partition("Condition")[0]


def test_agents_names_are_not_cut_or_folded(run):
    names = [f"provider-{n}/cautious-model-large" for n in range(5)]
    rows = [{"task": "T1", "agent": name, "choice": "a", "concerns": ["Too pricey"]} for name in names]
    out = run(json.dumps(rows), "input")[1]
    assert f"Too pricey: {', '.join(names)}" in " ".join(out.split())


def test_a_historys_long_names_stay_distinct_in_a_narrow_terminal(run, monkeypatch):
    names = [f"provider/a-very-long-model-name-{size}-instruct-preview-2026-01" for size in ("7b", "70b", "405b")]
    history = [
        {"expected": n, "answers": [{"agent_id": name, "output": n + (n % 3 == at)} for at, name in enumerate(names)]}
        for n in range(30)
    ]
    monkeypatch.setenv("COLUMNS", "80")
    out = run("\n".join(map(json.dumps, history)), "input")[1]
    rows = [line.split()[0] for line in out.splitlines() if "66.7%" in line and "…" in line]
    assert sorted(name.partition("-name-")[2].partition("-")[0] for name in rows) == ["405b", "70b", "7b"]
    assert " ... " not in out


def test_markup_and_control_codes_stay_text(run):
    nasty = "[red]\x1b[2J"
    rows = [{**row, "task": nasty, "cond": nasty, "choice": nasty, "concerns": [nasty]} for row in ROWS]
    _, out, _ = run(json.dumps({"run": nasty, "answers": rows}), "input")
    assert "[red]" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("task,cond,agent,choice\n1,A,x,a\n1,A,x,b\n", [], "line 3: agent 'x' already answered"),
        ("task,agent,choice,concerns\n1,x,a,[1]\n", [], "line 2: concerns: should be a list of texts"),
        ("task,cond,choice\n1,A,a\n", [], 'no "agent" column'),
        (FORMS["document"].replace('"y"', "y"), [], "not valid JSON"),
        (FORMS["array"], ["--html", "input"], "is the input"),
        (FORMS["array"], ["--save-concepts", "absent/map.json"], "folder does not exist"),
        (FORMS["array"], ["--concepts", "absent.json"], "cannot read absent.json"),
        (FORMS["array"], ["--answers", "input"], "name the file once"),
        (json.dumps(HISTORY), ["--save-concepts", "map.json"], "this input has none"),
    ],
)
def test_bad_input_stops_with_the_cause(run, text, arguments, message):
    status, out, err = run(text, "input", *arguments)
    assert (status, out) == (2, "")
    assert message in err


def test_a_history_is_told_from_choices_and_a_bad_panel_is_left_out(run):
    panels = [{"id": "bad", "answers": 3}, *HISTORY]
    status, out, _ = run("\n".join(map(json.dumps, panels)), "-", "--json")
    bad, result = map(json.loads, out.splitlines())
    assert (status, bad["id"], result["kind"]) == (1, "bad", "history")
    assert result == moot.audit(iter(HISTORY), match="rules").model_dump(mode="json")
    with pytest.raises(moot.InputError, match="panel 0: answers"):
        moot.audit(panels, match="rules")


def test_a_history_may_have_a_column_named_condition(run):
    table = "id,condition,agent,output\n" + "".join(f"{n},flu,{name},{n % 2}\n" for n in range(40) for name in "xyz")
    assert json.loads(run(table, "input", "--json")[1])["kind"] == "history"


@pytest.mark.parametrize("source", [ROWS, HISTORY], ids=["choices", "history"])
def test_the_page_is_written_beside_the_summary(run, source):
    status, out, _ = run(json.dumps(source), "input", "--html", "audit.html")
    assert status == 0
    assert "Wrote audit.html" in out
    assert "<html" in Path("audit.html").read_text(encoding="utf-8")
