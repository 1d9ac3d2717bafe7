"""Only votes vote: no label, task, measurement or total does. The rows are invented."""

import csv
import io
import json
import random
import re
import shlex

import pandas as pd
import pytest

import moot
from moot.cli import main

MODELS = ["oak", "elm", "fir"]
VOTES = [["red", "red", "tan"], ["blue", "grey", "blue"], ["pink", "lime", "lime"]]
WINNERS = ["red", "blue", "lime"]
CELLS = {
    "id": lambda panel, seat: panel + 1,
    "row": lambda panel, seat: 3 * panel + seat + 50,
    "voter": lambda panel, seat: MODELS[seat],
    "seat": lambda panel, seat: seat,
    "turn": lambda panel, seat: f"Seen {(panel + seat) % 3} times",
    "vote": lambda panel, seat: VOTES[panel][seat],
    "gold": lambda panel, seat: WINNERS[panel],
    "other_gold": lambda panel, seat: ["teal", "rust", "navy"][panel],
    "prose": lambda panel, seat: f"The colour of door {panel}",
    "mark": lambda panel, seat: int(VOTES[panel][seat] == WINNERS[panel]),
    "measure": lambda panel, seat: 0.25 + panel + seat / 8,
    "time": lambda panel, seat: f"2025-03-01 10:{panel}{seat}",
}


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys, tmp_path):
    def run(text, *flags, command="score"):
        (tmp_path / "in").write_text(text)
        status = main([command, "in", "--json", *flags, *(["--match", "rules"] if command == "score" else [])])
        out, err = capsys.readouterr()
        return status, list(map(json.loads, out.splitlines())), err

    return run


def table(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def long_table(layout, seed=None):
    """`layout` is HEADING:CELLS pairs. A seed shuffles the columns."""
    columns = [pair.split(":") for pair in layout.split()]
    if seed is not None:
        random.Random(seed).shuffle(columns)
    rows = [[CELLS[cells](panel, seat) for _, cells in columns] for panel in range(3) for seat in range(3)]
    return table([heading for heading, _ in columns], *rows)


def values(results):
    return [result.get("value") for result in results]


@pytest.mark.parametrize("seed", [None, 1, 2])
@pytest.mark.parametrize(
    "layout",
    [
        "id:id model:voter guess:vote label:gold",
        "id:id model:voter guess:vote target:gold input:prose",
        "id:id text:prose annotator:voter colour:vote",
        "text:prose annotator:voter label:vote",
        "id:id model:voter text:vote",
        "id:id rater:voter label:vote topic:other_gold lead_seconds:measure at:time",
        "id:row door_id:id model:voter guess:vote",
        "door_id:id llm:voter best_guess:vote latency_ms:measure",
        "door:id rater_id:voter label:vote",
        "id:id model:voter model_reply:vote y_true:other_gold wait_time_s:measure",
        "id:id model:voter text:vote reference.label:gold tstamp:measure",
        "qid:id system:voter best_guess:vote RightAnswer:gold",
        "Case:id provider:voter ActualOutput:vote ExpectedOutput:gold",
        "door_id:id judge_model:voter verdict:vote explanation:turn",
        "brief:prose judge_llm:voter output:vote",
        "query_id:id trial:seat parsed_answer:vote gt:other_gold",
    ],
)
def test_the_column_that_differs_within_panels_votes(layout, seed, run):
    assert values(run(long_table(layout, seed))[1]) == WINNERS


@pytest.mark.parametrize(
    "layout",
    [
        "id:id model:voter guess:vote label:other_gold",
        "id:id model:voter guess:vote score:mark",
        "id:id model:voter guess:vote answer:gold",
        "id:id model:voter status:vote label:gold",
        "id:id model:voter guess:vote score:measure",
    ],
)
def test_two_columns_that_could_vote_are_refused_with_a_flag_that_works(layout, run):
    status, results, err = run(long_table(layout))
    assert (status, results) == (2, [])
    flag = re.search(r"--columns output=\w+", err)[0]
    assert values(run(long_table(layout), *flag.split())[1]) == WINNERS


def test_unanimous_votes_do_not_lose_to_a_measurement(run):
    assert values(run(long_table("id:id rater:voter label:gold seconds:measure"))[1]) == WINNERS
    assert run(long_table("id:id rater:voter label:gold effort:measure"))[0] == 2


@pytest.mark.parametrize("heading", ["answers", "model_responses", "samples"])
@pytest.mark.parametrize("written", [json.dumps, repr, lambda votes: repr(votes).replace(",", "")])
def test_a_list_in_a_cell_is_a_panel(heading, written, run):
    _, results, _ = run(table(["id", heading], *([n, written(votes)] for n, votes in enumerate(VOTES))))
    assert [[ballot["value"] for ballot in result["ballots"]] for result in results] == VOTES


def test_lists_are_read_alike_in_frames_parquet_and_json():
    frame = pd.DataFrame({"id": [1, 2, 3], "responses": VOTES, "models": [MODELS] * 3})
    frame.to_parquet("in.parquet")
    frame.to_json("in.jsonl", orient="records", lines=True)
    for source in (frame, "in.parquet", "in.jsonl"):
        assert [result.value for result in moot.score(source, match="rules")] == WINNERS


def test_listed_samples_of_one_model_are_not_independent(run):
    [alone] = run(table(["id", "model", "answers"], [1, "oak-1", ["4"] * 3]))[1]
    [apart] = run(table(["id", "models", "answers"], [1, MODELS, ["4"] * 3]))[1]
    assert alone["independent_voices"] < apart["independent_voices"]


def test_a_broken_list_fails_and_a_missing_entry_is_no_vote(run):
    _, [good, broken], _ = run(table(["id", "answers"], [1, "['a', nan, 'NULL']"], [2, "['a', open('x', 'w')]"]))
    assert [ballot["value"] for ballot in good["ballots"]] == ["a", None, None]
    assert broken["error"].startswith("line 3, column 'answers': should be a list")


@pytest.mark.parametrize("heading", ["tags", "answer"])
def test_lists_that_may_be_no_votes_need_the_flag(heading, run):
    text = table(["id", heading], [1, ["a", "b"]], [2, ["c", "d"]])
    status, _, err = run(text)
    assert (status, f"--agents {heading}" in err) == (2, True)
    assert [len(result["ballots"]) for result in run(text, "--agents", heading)[1]] == [2, 2]


def test_a_list_is_one_answer_where_rows_share_a_panel(run):
    [result] = run(table(["id", "model", "answers"], *([1, model, '["a", "b"]'] for model in MODELS)))[1]
    assert (len(result["ballots"]), result["value"]) == (3, ["a", "b"])


@pytest.mark.parametrize("text", ["id,answers\n1,a; a; b\n2,c; c; d\n", "id,answer,guess\n1,a,b\n2,c,d\n"])
def test_one_voting_column_is_not_plain(text, run):
    assert run(text)[:2] == (2, [])


@pytest.mark.parametrize("pair", [("{}_answer", "{}_sure"), ("{}", "{} Confidence"), ("pred.{}", "latency.{}")])
def test_of_paired_columns_the_answers_vote(pair, run):
    header = ["id", *(form.format(model) for model in MODELS for form in pair)]
    rows = [[n, *(cell for vote in votes for cell in (vote, 0.8))] for n, votes in enumerate(VOTES)]
    _, results, err = run(table(header, *rows))
    assert (values(results), "do not" in err) == (WINNERS, True)


@pytest.mark.parametrize("header", ["oak_1,oak_2,elm_1,elm_2", "oak,oak-mini,elm,elm-reasoning"])
def test_agents_with_like_names_all_vote(header, run):
    _, results, _ = run(f"id,{header}\n1,a,a,a,b\n2,c,d,c,c\n3,e,e,f,e\n")
    assert [len(result["ballots"]) for result in results] == [4] * 3


def test_replies_in_words_vote_beside_bare_numbers(run):
    _, results, _ = run("id,oak,elm,fir\na,4,4,It is 4.\nb,7,7,It is 7.\nc,9,9,I think 8.\n")
    assert values(results) == ["4", "7", "9"]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("place", ["doors"] * 3),
        ("size", [12, 40, 7]),
        ("sent", ["2025-03-01 10:00"] * 3),
        ("input", ["Is it red?", "Is it blue?", "Is it lime?"]),
        ("true_colour", WINNERS),
        ("checked", [True, False, True]),
    ],
)
def test_a_column_of_another_sort_is_refused_with_a_flag_that_works(heading, cells, run):
    text = table(["id", *MODELS, heading], *([n, *VOTES[n], cell] for n, cell in enumerate(cells)))
    status, _, err = run(text)
    assert status == 2
    assert values(run(text, *shlex.split(re.search(r"--agents \S+", err)[0]))[1]) == WINNERS


@pytest.mark.parametrize(
    "text",
    [
        "id,input,oak,elm\n1,Name the big one,the sun,the sun\n2,Name the near one,the moon,the moon\n",
        "id,oak,elm,oak_t,elm_t\n1,4,4,1.2,3.4\n2,5,5,1.1,2.2\n",
        "id,model,guess,answer\n1,a,4,5\n1,b,4,5\n1,c,3,5\n2,a,7,8\n2,b,7,8\n2,c,7,8\n",
        "id,model,guess,answer\n1,a,x,y\n1,b,x,y\n2,a,z,z\n2,b,z,z\n",
    ],
)
def test_two_questions_are_enough_to_cast_doubt(text, run):
    assert run(text)[:2] == (2, [])


def test_a_form_is_refused_and_its_question_can_be_scored(run):
    text = "Sent,Ship it?,Tell users?\n2025-03-01 10:00,yes,yes\n2025-03-01 10:05,yes,no\n2025-03-01 10:07,no,no\n"
    assert run(text)[0] == 2
    [result] = run(text, "--columns", "id=,output=Ship it?")[1]
    assert len(result["ballots"]) == 3


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_results_are_not_scored_again(name, tmp_path, run):
    (tmp_path / "votes").write_text(long_table("id:id model:voter output:vote"))
    assert main(["score", "votes", "-o", name, "--match", "rules"]) == 0
    status = main(["score", name])
    assert status == 2


def test_a_named_index_is_the_id():
    frame = pd.DataFrame({"oak": [1, 2], "elm": [1, 2]}, index=pd.Index([70, 31], name="door"))
    frame.to_parquet("in.parquet")
    for source in (frame, "in.parquet"):
        assert [(result.id, len(result.ballots)) for result in moot.score(source)] == [("70", 2), ("31", 2)]


@pytest.mark.parametrize(
    ("text", "panels", "failed"),
    [
        ("id,model,answer\n1,oak,a\n1,elm,a\nGrand total,,2\n", 1, 0),
        ("id,model,answer\n1,oak,a\n1,elm,a\nSumme,,2\n", 1, 1),
        ("id,oak,elm\nq1,1,1\nq2,3,3\nSum,4,4\nMean,2,2\n", 2, 0),
        ("id,oak,elm\nq1,a,a\nq2,b,b\nAccuracy,90%,80%\n", 2, 1),
        ("field,oak,elm\nshop,Ace,Ace\ncity,Rye,Rye\ntotal,12,12\n", 3, 0),
        ("model,answer\noak-1,4\nelm-2,5\nfir,9\n", 1, 0),
    ],
)
def test_a_footer_is_no_panel(text, panels, failed, run):
    _, results, _ = run(text)
    assert ["ballots" in result for result in results] == [True] * panels + [False] * failed


def wide_table(agents, **others):
    rows = ([n + 1, *VOTES[n], *(cells[n] for cells in others.values())] for n in range(3))
    return table(["id", *agents, *others], *rows)


def first_flag(err):
    return shlex.split(re.search(r"--(?:agents|columns) (?:'[^']+'|[^\s;]*[^\s;,.])", err)[0])


def votes_of(results):
    return [[ballot["value"] for ballot in result["ballots"]] for result in results]


FAMILIES = [["pred_a", "pred_b", "pred_c"], ["Rater 1", "Rater 2", "Rater 3"], ["qwen3", "gemma", "grok-4"]]
DISSENT = ["tan", "grey", "pink"]


@pytest.mark.parametrize("family", [*FAMILIES, ["net_s", "net_m", "net_l"]])
@pytest.mark.parametrize("heading", ["y_true", "Key", "target", "question_type", "num_agree"])
def test_a_label_or_trait_beside_a_family_does_not_vote(family, heading, run):
    _, results, err = run(wide_table(family, **{heading: DISSENT}))
    assert (votes_of(results), repr(heading) in err) == (VOTES, True)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_stranger_beside_a_family_is_neither_counted_nor_dropped_unasked(family, run):
    text = wide_table(family, mine=DISSENT)
    status, _, err = run(text)
    assert status == 2
    assert votes_of(run(text, *first_flag(err))[1]) == VOTES


def test_a_measurement_with_the_prefix_of_a_family_does_not_vote(run):
    assert run("id,pred_a,pred_b,pred_time\n1,4,4,4\n2,5,6,6\n3,7,7,2\n")[:2] == (2, [])


def test_a_hint_leaves_out_every_doubtful_column(run):
    text = wide_table(MODELS, true_colour=DISSENT, wing=["east"] * 3)
    assert votes_of(run(text, *first_flag(run(text)[2]))[1]) == VOTES


@pytest.mark.parametrize("seed", [None, 1, 2])
@pytest.mark.parametrize("layout", ["porte:prose qui:voter avis:vote", "id:id model:voter effort:measure text:vote"])
def test_the_first_flag_of_a_refusal_can_be_pasted(layout, seed, run):
    text = long_table(layout, seed)
    assert votes_of(run(text, *first_flag(run(text)[2]))[1]) == VOTES


def test_documents_are_not_taken_for_samples(run):
    assert run(long_table("query_id:id doc_id:seat parsed_answer:vote"))[:2] == (2, [])


@pytest.mark.parametrize("as_csv", [False, True])
@pytest.mark.parametrize(("agents", "is_plain"), [(FAMILIES[2], True), (MODELS, False)])
def test_an_object_from_agent_to_answer_is_a_panel(agents, is_plain, as_csv, run):
    rows = [{"id": n, "preds": dict(zip(agents, votes, strict=True))} for n, votes in enumerate(VOTES)]
    text = pd.DataFrame(rows).to_csv(index=False) if as_csv else "\n".join(map(json.dumps, rows))
    _, results, err = run(text)
    assert bool(results) == is_plain
    results = results or run(text, *first_flag(err))[1]
    assert votes_of(results) == VOTES
    assert [ballot["agent_id"] for ballot in results[0]["ballots"]] == agents


EVIDENCE = "The hall seats 300 people."


@pytest.mark.parametrize(("output", "key"), [("answer", "contexts"), ("output", "retrieved_contexts")])
def test_contexts_are_evidence(output, key, run):
    rows = [
        {"question": "How many does it seat?", output: f"It seats {n} people.", key: [EVIDENCE]} for n in (300, 800)
    ]
    for text in ("\n".join(map(json.dumps, rows)), pd.DataFrame(rows).to_csv(index=False)):
        assert [each["verdict"] for each in run(text, command="judge")[1]] == ["pass", "fail"]


def test_unread_sentences_may_be_the_evidence(run):
    text = table(["question", "answer", "leaflet"], ["How many does it seat?", "It seats 800 people.", EVIDENCE])
    status, _, err = run(text, command="judge")
    assert (status, "--columns evidence=leaflet" in err) == (2, True)
    assert len(run(text, "--columns", "evidence=", command="judge")[1]) == 1
