import csv
import io

import pandas as pd
import polars as pl
import pytest

import moot
from moot.cli import main
from moot.files import read_panels

WIDE = {"id": ["x", "y"], "ann": [4.0, 2.0], "bo": [4.0, None], "cy": [5.0, 2.0]}
LONG = {"item": list("xxxyyy"), "judge": ["ann", "bo", "cy"] * 2, "rating": [4, 4, 5, 2, float("nan"), 2]}
VOTES = [[("ann", "4"), ("bo", "4"), ("cy", "5")], [("ann", "2"), ("bo", None), ("cy", "2")]]


def votes(results):
    return [[(ballot.agent_id, ballot.value) for ballot in result.ballots] for result in results]


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(WIDE),
        pd.DataFrame(LONG),
        pd.DataFrame(WIDE).set_index("id"),
        pd.DataFrame(WIDE).convert_dtypes(),
        pl.DataFrame(WIDE),
        pl.DataFrame(LONG, strict=False),
    ],
)
def test_frames_go_in_and_come_out(frame):
    results = moot.score(frame, scale="ordinal")
    out = results.to_frame()
    assert votes(results) == VOTES
    assert (type(out), list(out["id"]), list(out["value"])) == (type(frame), ["x", "y"], ["4", "2"])


@pytest.mark.parametrize(
    "text",
    [
        "id,ann,bo,cy\nx,4,4,5\ny,2,,2\n",
        "\ufeffRatings, week 3\r\n\r\nEssay;ann;bo;cy\r\nx;4;4;5\r\ny;2;NaN;2\r\n",
        ",ann,bo,cy\nx,4,4,5\ny,2,N/A,2\n",
        "item\tjudge\tscore\nx\tann\t4\nx\tbo\t4\nx\tcy\t5\ny\tann\t2\ny\tbo\t\ny\tcy\t2\n",
    ],
)
def test_long_and_wide_files_read_alike(text, tmp_path):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8", newline="")
    results = moot.score(tmp_path / "t.csv")
    assert (votes(results), [result.id for result in results]) == (VOTES, ["x", "y"])


@pytest.mark.parametrize(
    ("heading", "message"), [("field", "'field' never agrees"), ("answer", "each panel would have one answer")]
)
def test_a_column_that_may_be_no_agent_is_not_guessed_at(heading, message):
    text = f"id,{heading},ann,bo\n" + "".join(f"{n},law,4,4\n" for n in range(10))
    with pytest.raises(moot.UsageError, match=message):
        list(read_panels(io.BytesIO(text.encode())))
    panels = list(read_panels(io.BytesIO(text.encode()), agents=["ann", "bo"]))
    assert [answer.agent_id for answer in panels[0].data.answers] == ["ann", "bo"]


def test_fit_takes_a_wide_frame():
    frame = pl.DataFrame({"expected": list("ab") * 20, "good": list("ab") * 20, "bad": list("aa") * 20})
    assert [(agent.agent_id, agent.accuracy) for agent in moot.fit(frame).agents] == [("good", 1), ("bad", 0.5)]


def test_a_bad_row_of_a_frame_is_reported_and_the_rest_are_scored():
    results = moot.score(pd.DataFrame({"id": [1, 2], "output": ["4", "4"], "weight": [1, -1]}))
    assert (len(results), len(results.to_frame())) == (2, 2)
    assert results.errors[0].startswith("row 1, column 'weight'")


def test_in_written_csv_text_never_becomes_a_formula(tmp_path):
    (tmp_path / "in.csv").write_text("id,ann,bo\n=cmd(),@SUM(A1),@SUM(A1)\n+1,-3,-3\n")
    assert main(["score", str(tmp_path / "in.csv"), "-o", str(tmp_path / "out.csv"), "--match", "exact"]) == 0
    with (tmp_path / "out.csv").open(newline="") as file:
        assert [(row["id"], row["value"]) for row in csv.DictReader(file)] == [("'=cmd()", "'@SUM(A1)"), ("'+1", "-3")]


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float32[pyarrow]"])
def test_a_column_of_32_bit_floats_may_have_gaps(dtype):
    frame = pd.DataFrame({"id": ["x", "y"], "ann": [1.1, None], "bo": [1.1, 2.2], "cy": [1.1, 2.2]})
    results = moot.score(frame.astype({"ann": dtype}))
    assert [(result.value, result.clusters[0].size) for result in results] == [("1.1", 3), ("2.2", 2)]


def test_a_frames_index_may_be_named_by_a_number():
    frame = pd.DataFrame([["cat", "x", "cat"], ["dog", "y", "dog"]]).set_index(1)
    assert [(result.id, result.value) for result in moot.score(frame)] == [("x", "cat"), ("y", "dog")]
