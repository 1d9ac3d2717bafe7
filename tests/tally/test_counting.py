import pydantic
import pytest
from panels import by_models, seats

import moot

ESSAY = (
    "I went through the ledger line by line, matched each receipt with its entry, set aside the two duplicates from "
    "March and added up what remained. Final answer: 12"
)


def voices(answers):
    return moot.score("How many?", answers).independent_voices


def test_unrelated_models_in_agreement_are_accepted():
    result = moot.score("How many?", by_models("12", "12", "12", "12"))
    assert (result.status, result.false_consensus_risk, result.decision) == ("decided", "low", "accept")
    assert (result.value, result.agreement_score, result.independent_voices) == ("12", 1, 4)


def test_samples_of_one_model_have_diminishing_returns_and_are_never_low_risk():
    result = moot.score("How many?", seats(["12"] * 64, model="alder-1"))
    assert (result.independent_voices, result.false_consensus_risk) == (8, "medium")


@pytest.mark.parametrize("models", [("alder-1", "alder-2-mini"), ("acme/oak", "acme/pine"), ("acme:oak-1", "Oak-2")])
def test_a_shared_vendor_counts_for_less(models):
    assert 2**0.5 < voices([{"output": "12", "model": model} for model in models]) < 2


def test_one_model_behind_two_prefixes_is_one_model():
    assert voices([{"output": "12", "model": name} for name in ("acme:oak-1", "hub/acme/Oak-1")]) == round(2**0.5, 4)


@pytest.mark.parametrize(
    "known",
    [
        [{"model": "oak-1"}] * 4 + [{}],
        [{"model": name} for name in ("oak-1", "oak-1-latest", "oak-1-2030-01-05", "oak-1-20300301", "oak-1-0613")],
        [{"Model Name": "oak-1"}] * 5,
        [{"sources": [f"https://wiki.example/a{end}"]} for end in ("", "/", "#b", "?utm_source=c", "#d")],
    ],
)
def test_one_origin_written_in_several_ways_is_not_accepted(known):
    outputs = [
        "I count 12 of them.",
        "The shelf holds twelve jars.",
        "There are 12 in all.",
        "12",
        "It is 12 by my count.",
    ]
    answers = [{"output": output, **fields} for output, fields in zip(outputs, known, strict=True)]
    assert moot.score("How many?", answers).decision == "verify"


def test_shared_sources_count_for_less_and_are_not_accepted():
    shared = [answer | {"sources": ["wiki"]} for answer in by_models(*["12"] * 9)]
    result = moot.score("How many?", shared)
    assert (result.independent_voices, result.decision) == (3, "verify")
    assert voices([answer | {"sources": [answer["agent_id"]]} for answer in shared]) == 9


def test_seats_that_followed_one_agent_are_not_independent():
    leader, *rest = by_models(*["12"] * 10)
    result = moot.score("How many?", [leader, *(answer | {"saw": ["a0"]} for answer in rest)])
    assert result.independent_voices < 2
    assert result.decision != "accept"


def test_copies_of_a_long_text_are_one_voice_whatever_their_models():
    result = moot.score("How many?", by_models(ESSAY, ESSAY, ESSAY.replace("I went", "We went")))
    assert (result.independent_voices, result.false_consensus_risk) == (1, "high")
    assert result.ballots[1].echo == "same text as a0"


def test_identical_sentences_are_copies_only_without_provenance():
    assert voices(["There are 12 of them."] * 3) == 1
    assert voices(by_models(*["There are 12 of them."] * 3)) == 3


@pytest.mark.parametrize("value", ["12", {"vendor": "Acme Tools Ltd", "total": 12, "lines": list(range(300))}])
def test_bare_values_are_no_copies_but_show_no_independence(value):
    result = moot.score("What is it?", [{"output": value}] * 5)
    assert (result.independent_voices, result.false_consensus_risk) == (2.2361, "medium")


def test_a_copy_is_found_whatever_its_emphasis_and_spacing():
    original = f"First, the method. {ESSAY.replace('Final answer: 12', 'Nothing else was open. ' * 8)}Final answer: 12"
    words = original.split(" ")
    restyled = "  ".join(f"*{word}*" if at % 3 == 0 and word.isalpha() else word for at, word in enumerate(words[:-3]))
    assert voices(by_models(original, f"{restyled} Final answer: 12")) == 1


def test_independents_outvote_copies_unless_heads_are_counted():
    answers = [ESSAY] * 3 + by_models("13", "13")
    result = moot.score("How many?", answers)
    assert result.value == "13"
    assert "copied text" in " ".join(result.reasons)
    assert moot.score("How many?", answers, strategy="majority_vote").value == "12"


def test_weights_add_exactly():
    answers = [{"output": "1", "weight": 0.1}, {"output": "1", "weight": 0.2}, {"output": "2", "weight": 0.3}]
    assert moot.score("", answers, strategy="weighted_vote").status == "tie"
    assert moot.score("", answers, strategy="majority_vote").value == "1"
    answers[2]["weight"] = 0.31
    assert moot.score("", answers, strategy="weighted_vote").value == "2"


def test_seats_of_no_weight_lend_no_confidence():
    answers = [answer | {"weight": 0} for answer in by_models(*["12"] * 5)] + [{"output": "12", "model": "oak"}]
    assert moot.score("How many?", answers).decision != "accept"


def test_a_tie_is_a_tie():
    result = moot.score("How many?", by_models("2", "2", "1", "1"))
    assert (result.status, result.decision, [c.value for c in result.clusters]) == ("tie", "escalate", ["1", "2"])
    assert result.confidence <= 0.5


def test_quorum_counts_votes_cast():
    answers = by_models("12", "12", "", "I don't know.")
    missed = moot.score("How many?", answers)
    assert (missed.status, missed.value, missed.agreement_score, missed.decision) == (
        "no_quorum",
        "12",
        0.5,
        "escalate",
    )
    assert moot.score("How many?", answers, quorum=2).status == "decided"


def test_no_votes_give_no_answer():
    result = moot.score("How many?", ["", ""])
    assert (result.status, result.consensus_answer, result.value, result.confidence) == ("no_quorum", None, None, 0)


def test_dissent_lowers_confidence():
    panels = (["1"] * 5, ["1"] * 4 + ["2"], ["1"] * 3 + ["2"] * 2)
    confidences = [moot.score("How many?", by_models(*outputs)).confidence for outputs in panels]
    assert confidences[0] > confidences[1] > confidences[2]


def test_a_panels_own_options_come_before_the_scorers():
    results = moot.score(
        [{"answers": ["tea"]}, {"answers": ["tea"], "options": ["ale", "gin"]}], options=["tea", "cola"]
    )
    assert [result.value for result in results] == ["tea", None]


def test_results_are_frozen():
    with pytest.raises(pydantic.ValidationError):
        moot.score("", ["1"]).decision = "accept"


@pytest.mark.parametrize(
    ("answers", "settings", "message"),
    [
        ([{"agent_id": "a", "output": "1"}] * 2, {}, r"answers\[1\]\.agent_id: 'a' is already used"),
        ([{"output": "1", "weight": -1}], {}, r"answers\[0\]\.weight"),
        ([{"output": "1", "weight": float("nan")}], {}, r"answers\[0\]\.weight"),
        ([{"output": "1", "saw": ["ghost"]}], {}, r"answers\[0\]\.saw: 'ghost'"),
        ([{"text": "1"}], {}, r"answers\[0\]: has no \"output\""),
        ([{"output": "1", "wieght": 2}], {}, "did you mean 'weight'"),
        ("12", {}, "should be a list"),
        ([], {}, "from 1 to 1,000"),
        (["1"] * 1001, {}, "from 1 to 1,000"),
        (["x" * 1_100_000], {}, r"answers\[0\]\.output: .*limit"),
        (["1"], {"quorum": 2}, "quorum: is 2 but the panel has 1"),
        (["1"], {"strategy": "dice"}, "strategy: should be one of"),
    ],
)
def test_bad_input_names_the_field_and_the_cause(answers, settings, message):
    with pytest.raises(moot.MootError, match=message):
        moot.score("", answers, **settings)


def test_nesting_is_limited():
    nested = []
    for _ in range(99):
        nested = [nested]
    assert moot.score("", [{"output": nested}]).status == "decided"
    with pytest.raises(moot.InputError, match="nested deeper"):
        moot.score("", [{"output": [nested]}])
