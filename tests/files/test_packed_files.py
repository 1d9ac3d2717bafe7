"""Workbooks, Parquet and gzip: in, out, damaged and past their limits. The rows are invented."""

import datetime
import decimal
import gzip
import io
import json
import os
import resource
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook
from stand_in import StandIn

import moot
from moot.cli import main
from moot.files import packing, read_panels, workbook

ROWS = [["id", "model", "output"], ["q1", "oak", 4], ["q1", "elm", 4]]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def add_sheet(book, name=None, rows=ROWS):
    sheet = book.add_worksheet(name)
    for number, row in enumerate(rows):
        sheet.write_row(number, 0, row)
    return sheet


def score_into(name, *answers):
    Path("in.jsonl").write_text("".join(json.dumps({"id": each, "answers": [each] * 2}) + "\n" for each in answers))
    return main(["score", "in.jsonl", "--json", "--match", "exact", "-o", name])


def test_a_workbook_with_several_sheets_needs_one_named():
    with xlsxwriter.Workbook("in.xlsx") as book:
        book.add_worksheet("empty")
        add_sheet(book, "May")
        add_sheet(book, "June", [ROWS[0], ["q2", "oak", 5]])
    with pytest.raises(moot.UsageError, match="sheets 'May', 'June'; name one with --sheet"):
        moot.score("in.xlsx")
    assert [result.id for result in moot.score("in.xlsx", layout=moot.TableLayout(sheet="June"))] == ["q2"]


def test_a_sheets_errors_dates_and_merged_cells():
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet = add_sheet(book, rows=[ROWS[0], ["q1"], ["q1", None, 0.1 + 0.2], ["q1", "elm"]])
        sheet.merge_range("B2:B3", "oak")
        sheet.write_formula("C2", "=1/0", None, "#DIV/0!")
        sheet.write_datetime("C4", datetime.date(2026, 3, 4), book.add_format({"num_format": "dd/mm/yy"}))
    [item] = read_panels("in.xlsx")
    assert [(each.model, each.output) for each in item.data.answers] == [
        ("oak", None),
        ("oak", "0.3"),
        ("elm", "2026-03-04"),
    ]


def test_parquet_keeps_records_lists_and_the_index_of_pandas():
    columns = {"output": [{"total": decimal.Decimal("2.50")}] * 2, "sources": [["a, b"], []], "id": [7, 7]}
    pq.write_table(pa.table(columns), "in.parquet")
    [item] = read_panels("in.parquet")
    assert (item.data.answers[0].output, item.data.answers[0].sources) == ({"total": 2.5}, ("a, b",))
    pd.DataFrame({"oak": [1, 2], "elm": [1, 2]}, index=["x", "y"]).to_parquet("in.parquet")
    assert [(item.id, len(item.data.answers)) for item in read_panels("in.parquet")] == [("x", 2), ("y", 2)]


@pytest.mark.parametrize("name", ["out.xlsx", "out.parquet", "out.csv.gz"])
def test_a_file_that_is_cut_off_is_refused(name):
    score_into(name, "a", "b")
    with pytest.raises(moot.UsageError, match="damaged or cut off"):
        list(read_panels(io.BytesIO(Path(name).read_bytes()[:-30])))


def test_what_unpacks_out_of_all_proportion_is_refused(monkeypatch):
    monkeypatch.setattr(packing, "ALWAYS_UNPACKED_BYTES", 10_000)
    Path("in.gz").write_bytes(gzip.compress(b" " * 5_000_000))
    with zipfile.ZipFile("in.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 5_000_000)
    pq.write_table(pa.table({"output": ["x" * 10_000] * 1_000}), "in.parquet")
    for name in ("in.gz", "in.xlsx", "in.parquet"):
        with pytest.raises(moot.UsageError, match="200 times its size"):
            list(read_panels(name))


def test_one_far_cell_does_not_take_all_memory():
    with xlsxwriter.Workbook("in.xlsx") as book:
        add_sheet(book).write("XFD4000", "stray")
    with pytest.raises(moot.UsageError, match="4,000 rows by 16,384 columns"):
        list(read_panels("in.xlsx"))


def test_results_are_written_in_the_format_of_their_name():
    texts = ["=1+1", "https://example.com", "{=A1}", "007", "<r><t>a</t></r>"]
    for name in ("out.xlsx", "out.parquet", "out.csv", "out.csv.gz", "out.jsonl", "out.jsonl.gz"):
        assert score_into(name, *texts) == 0
    header, *rows = CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    table = pq.read_table("out.parquet").to_pydict()
    assert [row[0] for row in rows] == table["id"] == texts
    assert [row[header.index("agreement_score")] for row in rows] == table["agreement_score"] == [1.0] * 5
    sheet = zipfile.ZipFile("out.xlsx").read("xl/worksheets/sheet1.xml")
    assert (b"<f>" in sheet, b"hyperlink" in sheet) == (False, False)
    for name in ("out.csv", "out.jsonl"):
        assert gzip.decompress(Path(f"{name}.gz").read_bytes()) == Path(name).read_bytes()


@pytest.mark.parametrize("name", ["out.xls", "out", "out.xlsx.gz", "out.txt"])
def test_an_unknown_suffix_is_refused_before_any_work(name, capsys):
    assert score_into(name, "a") == 2
    assert (capsys.readouterr().out, list(Path().glob("out*"))) == ("", [])


def test_a_profile_is_not_written_under_a_tables_name(capsys):
    assert main(["fit", "in.jsonl", "-o", "out.xlsx"]) == 2
    assert "name it out.json" in capsys.readouterr().err


@pytest.mark.parametrize(("answers", "cause"), [(["x" * 32_768], "32,767 characters"), (["a", "b", "c"], "at most 2")])
def test_what_a_sheet_cannot_hold_is_kept_for_another_format(answers, cause, capsys, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROWS", 3)
    assert score_into("out.xlsx", *answers) == 2
    assert cause in capsys.readouterr().err
    assert not Path("out.xlsx").exists()
    Path("out.xlsx.partial").rename("out.parquet.partial")
    assert score_into("out.parquet", *answers) == 0
    assert f"going on after {len(answers)}" in capsys.readouterr().err
    assert pq.read_table("out.parquet")["id"].to_pylist() == answers


def test_a_missing_extra_gives_its_install_command(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "xlsxwriter", None)
    assert score_into("out.xlsx", "a") == 2
    assert "pip install 'moot[tables]'" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["score", "audit"])
def test_a_full_temporary_folder_gets_one_line(command):
    done = subprocess.run(
        [sys.executable, "-B", "-m", "moot", command, "-"],
        input="id,output\n" + f"q,{'x' * 10_000}\n" * 500,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
        env={name: value for name, value in os.environ.items() if "COVERAGE" not in name},  # It writes files too.
        capture_output=True,
        text=True,
        check=False,
    )
    [line] = done.stderr.splitlines()
    assert (done.returncode, "temporary folder is full" in line, "TMPDIR" in line) == (2, True, True)


def test_vote_takes_tasks_from_a_sheet(capsys):
    with xlsxwriter.Workbook("tasks.xlsx") as book:
        add_sheet(book, "old")
        add_sheet(book, "new", [["doc", "input"], ["d1", "What is 2 + 2?"]])
    vote = ["vote", "panel.toml", "--tasks", "tasks.xlsx", "--sheet", "new", "--columns", "id=doc,task=input", "--json"]
    with StandIn(lambda request: "4") as server:
        Path("panel.toml").write_text(f'match = "rules"\n[[seat]]\nmodel = "oak"\nbase_url = "{server.url}"\n')
        assert main([*vote, "-o", "votes.xlsx"]) == 2
        assert main(vote) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["id"], result["value"]) == ("d1", "4")
