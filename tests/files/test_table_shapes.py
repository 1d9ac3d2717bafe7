"""Every format gives the same panels, and a shape that is not plain is refused. The rows are invented."""

import csv
import gzip
import io
import json
import random
import re
import shlex

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

import moot
from moot.cli import main
from moot.files.tasks import read_tasks

FORMATS = ["csv", "tsv", "csv.gz", "json", "jsonl", "jsonl.gz", "xlsx", "parquet"]
MODELS = ["oak", "elm", "fir"]
PANELS = [("d1", ["7", "7", "8"]), ("d2", ["2", "2", "2"]), ("d3", ["5", "6", "6"])]
LONG = [[name, model, int(vote)] for name, votes in PANELS for model, vote in zip(MODELS, votes, strict=True)]
WIDE = [[name, *map(int, votes)] for name, votes in PANELS]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(suffix, header, rows):
    header = header.split(",")
    records = [dict(zip(header, row, strict=True)) for row in rows]
    name, text = f"table.{suffix}", io.StringIO()
    if suffix == "xlsx":
        with xlsxwriter.Workbook(name) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([["Week 3"], [], header, *rows]):
                sheet.write_row(number, 1, row)
    elif suffix == "parquet":
        pq.write_table(pa.Table.from_pylist(records), name)
    else:
        if "json" in suffix:
            text.write(json.dumps(records) if suffix == "json" else "\n".join(map(json.dumps, records)))
        else:
            csv.writer(text, delimiter="\t" if suffix == "tsv" else ",").writerows([header, *rows])
        with (gzip.open if suffix.endswith("gz") else open)(name, "wb") as file:
            file.write(text.getvalue().encode())
    return name


def votes(results):
    return [(result.id, [ballot.value for ballot in result.ballots]) for result in results]


def score(source, **settings):
    return moot.score(source, match="rules", **settings)


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main([*arguments, "--json"])
        out, err = capsys.readouterr()
        return status, list(map(json.loads, out.splitlines())), err

    return run


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    ("header", "rows", "note"),
    [
        ("doc,model,output", LONG, "by column 'doc'"),
        ("doc,rater,answer", LONG, "by column 'doc'"),
        ("id,model,guess", LONG, "column 'guess' votes"),
        ("doc,oak,elm,fir", WIDE, "columns 'oak', 'elm', 'fir' vote, and 'doc' does not"),
        ("id,oak,elm,fir,cost", [[*row, 7] for row in WIDE], "and 'cost' does not"),
    ],
)
def test_every_format_gives_the_same_panels(suffix, header, rows, note):
    results = score(save(suffix, header, rows))
    assert votes(results) == PANELS
    assert note in results.notes[0]


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_are_read_as_files_are(library):
    frame = library.DataFrame([dict(zip(["doc", "bot", "guess"], row, strict=True)) for row in LONG])
    with pytest.raises(moot.UsageError, match=r"'doc', 'bot', 'guess'.*moot\.TableLayout"):
        score(frame)
    layout = moot.TableLayout(columns={"id": "doc", "agent": "bot", "output": "guess"})
    assert votes(score(frame, layout=layout)) == PANELS


@pytest.mark.parametrize("seed", range(20))
def test_no_order_of_rows_or_columns_merges_questions(seed):
    chance = random.Random(seed)
    rows = [[*row, f"About {row[0]}", chance.random()] for row in chance.sample(LONG, chance.randint(8, 9))]
    order, header = chance.sample(range(5), 5), ["doc", "model", "output", "input", "seconds"]
    rows = [[row[at] for at in order] for row in rows]
    results = score(save(chance.choice(FORMATS), ",".join(header[at] for at in order), rows))
    assert sorted(result.id[-2:] for result in results) == ["d1", "d2", "d3"]


TWO_SUITES = [[suite, *row] for suite in ("x", "y") for row in LONG]
NOT_PLAIN = {
    "nothing is known": ("doc,bot,guess", LONG),
    "only the id is known": ("id,bot,guess", LONG),
    "only the output is known": ("doc,bot,output", LONG),
    "only the task is known": ("question,bot,guess", LONG),
    "all numbers": ("doc,system,guess", [[doc, system, doc] for doc in (1, 2, 3) for system in (1, 2, 3)]),
    "no column parts the rounds": ("model,output", [row[1:] for row in LONG]),
    "two columns name the question": ("suite,doc,model,output", TWO_SUITES),
    "ids start again": ("suite,id,model,output", TWO_SUITES),
    "one prompt for all": ("prompt,doc,model,output", [["Count.", *row] for row in LONG]),
    "the id numbers the rows": ("id,doc,model,output", [[n, *row] for n, row in enumerate(LONG)]),
    "every worker is another": ("doc,worker,output", [[row[0], f"w{n}", row[2]] for n, row in enumerate(LONG)]),
    "one model": ("doc_id,model,output", LONG[::3]),
    "two could be the output": ("id,model,guess,level", [[*row, 9] for row in LONG]),
    "a dissenter or an id": ("oak,elm,fir", [[9, 4, 4], [7, 3, 3]]),
}


@pytest.mark.parametrize("suffix", ["csv", "json", "jsonl", "xlsx"])
@pytest.mark.parametrize("shape", NOT_PLAIN)
def test_a_shape_that_is_not_plain_is_refused_with_its_columns_and_a_flag(shape, suffix, run):
    header, rows = NOT_PLAIN[shape]
    status, results, err = run("score", save(suffix, header, rows))
    assert (status, results) == (2, [])
    assert all(repr(heading) in err for heading in header.split(","))
    assert "--columns" in err


def test_the_flag_that_a_message_gives_works(run):
    name = save("csv", "test suite,id,model,output", TWO_SUITES)
    [apart, together] = re.findall(r"--columns (?:'.*?'|[\w=]+)", run("score", name)[2])
    assert [result["id"] for result in run("score", name, *shlex.split(apart))[1]][2:4] == ["d3/x", "d1/y"]
    assert [len(result["ballots"]) for result in run("score", name, *shlex.split(together))[1]] == [6, 6, 6]


@pytest.mark.parametrize(
    "answers",
    [
        [{"model": "oak", "output": "4", "why": "a b"}, {"model": "oak", "output": "4", "why": "c d"}],
        [{"id": "a1", "agent": "ann", "output": "4"}, {"id": "a2", "agent": "bo", "output": "4"}],
        [{"agent": "ann", "output": "4", "signals": {"sure": 1}}, {"agent_id": "bo", "output": {"answer": 4}}],
    ],
)
def test_an_array_of_answers_to_one_question_stays_one_panel(answers, tmp_path):
    late = {"agent": "cy", "output": "4", "status": "timeout"} | ({"id": "a3"} if "id" in answers[0] else {})
    (tmp_path / "in.json").write_text(json.dumps([*answers, late]))
    [result] = score("in.json")
    assert [ballot.status for ballot in result.ballots] == ["voted", "voted", "timed_out"]


def test_a_broken_row_of_json_spoils_its_panel_or_else_the_file(tmp_path):
    text = (tmp_path / save("jsonl", "id,model,output", LONG)).read_text()
    (tmp_path / "in").write_text(text.replace("8}", "8"))
    assert [result.status for result in score("in")] == ["failed", "decided", "decided"]
    (tmp_path / "in").write_text(text.replace("8}", "8").replace('"id"', '"item"'))
    with pytest.raises(moot.UsageError, match=r"line 3: not valid JSON.*none is scored"):
        score("in")


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_marker_of_a_missing_value_is_no_vote_and_the_run_says_so(suffix):
    markers = ["#DIV/0!", "#NAME?", "#WERT!", "#N/A", "NA", "NULL", "NaN", "\\N"]
    rows = [[answer + "!", answer, answer, "7"] for answer in [*markers, "None", "Na"]]
    results = score(save(suffix, "id,oak,elm,fir", rows), agents=MODELS)
    assert [result.status for result in results] == ["no_quorum"] * len(markers) + ["decided"] * 2
    assert all(repr(marker) in note for marker, note in zip(markers, results.notes, strict=True))


@pytest.mark.parametrize(
    ("column", "cell", "flags"),
    [
        ("options", "NA|EU", []),
        ("task", "Is it in NA or EU?", []),
        ("notes", "", ["--options", "NA,EU"]),
        ("notes", "", ["--veto", "NA"]),
        ("notes", "", ["--missing", ""]),
    ],
)
def test_a_marker_that_is_named_as_an_answer_votes(column, cell, flags, run):
    name = save("csv", f"id,{column},oak,elm,fir", [["r1", cell, "NA", "NA", "EU"]])
    assert run("score", name, "--match", "rules", *flags)[1][0]["value"] == "NA"


@pytest.mark.parametrize(
    ("others", "mark", "read"),
    [
        ("0,25;1", None, ["1.375", "1375 kg"]),
        ("0.25;1", None, ["1375", "1.375 kg"]),
        ("1;1", "comma", ["1.375", "1375 kg"]),
        ("1;1", None, None),
        ("0,25;0.25", None, None),
    ],
)
def test_numbers_are_read_by_the_tables_own_decimal_mark(others, mark, read, tmp_path):
    (tmp_path / "in").write_text(f"id;oak;elm\nr1;1,375;1,375\nr2;1.375 kg;1.375 kg\nr3;{others}\n")
    *results, last = score("in", layout=moot.TableLayout(decimal_mark=mark))
    assert last.status != "failed"
    if read:
        assert [result.value for result in results] == read
    else:
        assert "line 2, column 'oak': '1,375' is ambiguous" in str(results[0].error)


@pytest.mark.parametrize("suffix", FORMATS)
def test_judge_and_tasks_read_every_format(suffix, run):
    name = save(suffix, "doc,input,oak,elm", [["d1", "What is 6 * 7?", "42", "43"]])
    columns = ["--columns", "id=doc,task=input"]
    _, verdicts, _ = run("judge", name, *columns, "--agents", "oak,elm")
    assert [(each["id"], each["verdict"]) for each in verdicts] == [("d1/oak", "pass"), ("d1/elm", "fail")]
    assert run("judge", name, *columns, "--columns", "output=elm")[1][0]["verdict"] == "fail"
    [task] = read_tasks(name, layout=moot.TableLayout(columns={"id": "doc", "task": "input"}))
    assert (task.id, task.data) == ("d1", {"id": "d1", "task": "What is 6 * 7?"})


@pytest.mark.parametrize("suffix", ["csv.gz", "jsonl", "xlsx", "parquet"])
def test_fit_audit_and_settle_read_every_format(suffix, run):
    rows = [[f"d{n}", model, n + (model == "fir"), n] for n in range(12) for model in MODELS]
    name, flags = save(suffix, "doc,system,guess,gold", rows), ["--columns", "id=doc,agent=system,output=guess"]
    profile = run("fit", name, *flags, "-o", "profile.json")[1][-1]
    assert {agent["agent_id"]: agent["accuracy"] for agent in profile["agents"]} == {"oak": 1, "elm": 1, "fir": 0}
    assert run("audit", name, *flags, "--match", "rules")[1][-1]["panels"] == 12
    assert len(run("settle", name, *flags)[1]) == 12
    name = save(suffix, "task,team,agent,pick", [["t", "x", model, "a"] for model in MODELS])
    audit = run("audit", name, "--columns", "cond=team,choice=pick", "--match", "rules")[1][-1]
    assert audit["perCondition"]["x"]["choiceAgreement"] == 1


def test_rows_that_a_broken_one_swallows_leave_no_panel_short_of_votes(tmp_path):
    text = (tmp_path / save("json", "id,model,output", LONG)).read_text()
    (tmp_path / "in").write_text(text.replace('"output": 8}', '"output": [8'))
    with pytest.raises(moot.UsageError, match=r"not read|no item after it"):
        score("in")


def test_a_gate_on_an_option_that_looks_like_a_marker_holds():
    [result] = score(save("csv", "id,options,veto,oak,elm,fir", [["r1", "NA|EU", "NA", "EU", "EU", "NA"]]))
    assert result.vetoed_by == ("fir",)


def test_a_total_below_rows_of_models_is_no_panel():
    results = score(save("csv", "id,model,output,cost", [*([*row, 1] for row in LONG), ["Total", "", "", 9]]))
    assert [result.status for result in results] == ["decided"] * 3
