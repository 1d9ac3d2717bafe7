import io

import pytest

from moot.errors import UsageError
from moot.files import read_panels

HEADER = "id,task,agent_id,output,weight\n"
ROWS = ["q1,Where?,a,Café,0.5\n", "q1,Where?,b,Bar,\n", "q2,When?,a,Now,2\n"]
CLEAN = HEADER + "".join(ROWS)
PANELS = [("q1", "Where?", [("a", "Café", 0.5), ("b", "Bar", 1)]), ("q2", "When?", [("a", "Now", 2)])]


def read(content, **settings):
    return list(read_panels(io.BytesIO(content.encode() if isinstance(content, str) else content), **settings))


def outline(items):
    return [
        (item.id, item.data.task, [(answer.agent_id, answer.output, answer.weight) for answer in item.data.answers])
        for item in items
    ]


SAVED = {
    "clean": CLEAN,
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "decimal commas": CLEAN.replace(",", ";").replace("0.5", "0,5"),
    "sep line": "sep=~\n" + CLEAN.replace(",", "~"),
    "titles": '[Draft] "Q3\nAnswers,,,\n\n' + CLEAN,
    "empty rows and columns": CLEAN.replace("\n", ",,\n,,,,,,\n\n"),
    "leading empty column": "".join("," + line for line in [HEADER, *ROWS]),
    "synonyms": 'Question ID, Question ,"Agent\nName",ANSWER,Weight\n' + "".join(ROWS),
    "task once": CLEAN.replace("q1,Where?,b", "q1,,b"),
    "merged cells": CLEAN.replace("q1,Where?,b", ",,b"),
    "heading row": CLEAN.replace("q1,Where?,a", "q1,Where?,,,\n,,a"),
    "not adjacent": HEADER + ROWS[0] + ROWS[2] + ROWS[1],
    "not adjacent, id left out": HEADER + ROWS[0] + ROWS[2] + ROWS[1].removeprefix("q1"),
    "files joined": HEADER + ROWS[0] + "\ufeff" + HEADER + ROWS[1] + ROWS[2],
    "models as agents": CLEAN.replace("agent_id", "model"),
    "fenced": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_read_as_the_clean_file(form):
    assert outline(read(SAVED[form])) == PANELS


def test_a_legacy_encoding_is_named_not_guessed():
    content = CLEAN.encode("cp1252")
    failed, good = read(content)
    assert failed.error.startswith("line 2, column 'output': ")
    assert "--encoding" in failed.error
    assert good.id == "q2"
    assert outline(read(content, encoding="windows-1252")) == PANELS


def test_without_ids_rows_are_grouped_by_task():
    items = read("task,output\nWhere?,x\nWhen?,y\n,z\nWhere?,w\n")
    assert [[answer.output for answer in item.data.answers] for item in items] == [["x", "w"], ["y", "z"]]


def test_cells_become_typed_fields():
    [item] = read(
        "agent,output,model,sources,saw,correct,options,expected,quorum\n"
        'a,"one\ntwo",N/A,d1|d2,,TRUE,"[""x, y"", ""z""]",z,2\n'
        "b,,m,d3,a,no,,,\n"
    )
    first, second = item.data.answers
    assert (first.output, first.model, first.sources, first.correct) == ("one\ntwo", None, ("d1", "d2"), True)
    assert (second.output, second.saw, second.correct) == ("", ("a",), False)
    assert (item.data.options, item.data.expected, item.data.quorum) == (("x, y", "z"), "z", 2)


BAD_ROWS = {
    "q1,Where?,c,x,-1": "line 5, column 'weight': should be greater",
    "q1,Where?,c,x,heavy": "line 5, column 'weight': 'heavy' should be a plain number",
    'q1,Where?,c,x,"1,250"': "line 5, column 'weight': '1,250' is ambiguous",
    "q1,Where?,a,x,1": "line 5, column 'agent_id': 'a' is already used on line 2",
    "q1,Why?,c,x,1": "line 5, column 'task': differs from line 2",
    "q1,Where?,c,x, y,1": "line 5: has more cells",
    'q1,Where?,c,"x" y,1': "line 5: a quoted cell",
}


@pytest.mark.parametrize("row", BAD_ROWS)
def test_a_bad_row_spoils_only_its_panel(row):
    failed, good = read(CLEAN + row)
    assert (failed.id, good.data.id) == ("q1", "q2")
    assert failed.error.startswith(BAD_ROWS[row])


def test_a_total_row_is_no_panel():
    assert outline(read(CLEAN + "Total,,,,3.5")) == PANELS
    assert read(CLEAN + "Total,,,,3.5\nq3,Why?,a,So,1")[2].error.startswith("line 5: has no agent and no output")


def test_limits_on_cells_and_rows():
    fits, large, crowded = read(f"id,output\na,{'x' * 1_000_000}\nb,{'x' * 1_100_000}\n" + "c,x\n" * 1001)
    assert len(fits.data.answers[0].output) == 1_000_000
    assert large.error.startswith("line 3, column 'output': is 1,100,000 bytes")
    assert "limit of 1,000 answers" in crowded.error


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,task,alpha\n1,t,x", 'no "output" column'),
        ("answer,response\nx,y", "could both be the output"),
        ("id,task,output\n1,t,x\n2,t,y", "every row has an id of its own"),
        ("id,task,output\n1,t,x\n1,t,x\n2,t,y\n3,u,y\n,t,z", "line 6: has no id"),
        ('id,output\n1,"open\n2,x\n', "line 2: a quoted cell"),
        (HEADER, "no items"),
    ],
)
def test_an_ambiguous_table_is_refused(content, cause):
    with pytest.raises(UsageError, match=cause):
        read(content)


def test_columns_give_signals():
    [item] = read("id,agent,output,signals.sure,Signal_top_p,LogProb,signal\nq,a,4,80%,0,-0.5,7\nq,b,4,,N/A,-2,7\n")
    given = [answer.signals for answer in item.data.answers]
    assert given == [{"sure": 0.8, "top_p": 0, "logprob": -0.5}, {"logprob": -2}]


@pytest.mark.parametrize("cell", ["high", "1e999"])
def test_a_signal_that_is_no_number_fails_its_panel_at_the_cell(cell):
    [item] = read(f"id,agent,output,signal_sure\nq,a,4,1\nq,b,4,{cell}\n")
    assert str(item.failure).startswith("line 3, column 'signal_sure'")


def test_two_columns_for_one_signal_are_refused():
    with pytest.raises(UsageError, match="both be the signal logprob"):
        read("id,agent,output,logprob,signals.logprob\nq,a,4,1,2\n")
