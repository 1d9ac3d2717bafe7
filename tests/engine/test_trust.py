"""What holds a unanimous vote back from an `accept`."""

import pytest
from panels import by_models, seats

import moot

TASK = "How many seats are left?"
CLEAR = ["Answer: 14", "14", "There are 14 left.", "**14**"]


def test_the_clear_panel_is_accepted():
    assert moot.score(TASK, by_models(*CLEAR)).decision == "accept"


@pytest.mark.parametrize("doubt", ["Confidence: 0.3", "I'm just guessing.", "(The tests were not run.)", "30% sure."])
def test_stated_doubt_lowers_confidence(doubt):
    result = moot.score(TASK, by_models(*(f"Answer: 14\n\n{doubt}" for _ in CLEAR)))
    assert result.decision != "accept"
    assert "stated_doubt" in result.reason_codes
    assert result.confidence <= 0.5


def test_high_stated_confidence_is_no_doubt():
    assert moot.score(TASK, by_models(*(f"{each}\n\nConfidence: 95%" for each in CLEAR))).decision == "accept"


def test_refusals_lower_confidence_more_than_time_outs():
    def confidence(**last):
        return moot.score(TASK, [*by_models(*CLEAR), {"model": "yew-1", **last}]).confidence

    refused = confidence(output="I don't have information about that flight.")
    assert refused < confidence(output=None, status="timed_out") < moot.score(TASK, by_models(*CLEAR)).confidence


def test_seats_with_no_model_are_samples_of_one():
    result = moot.score(TASK, seats(CLEAR))
    assert (result.independent_voices, result.decision) == (2, "verify")


def test_a_tie_among_the_options_earns_no_confidence():
    def confidence(*options):
        return moot.score("Which is better?", by_models(*["first"] * 5), options=options).confidence

    assert confidence("first", "second", "tie") == confidence("first", "second")


@pytest.mark.parametrize(
    "error", ["Tool call failed: lookup returned 503.", "Something went wrong while generating the response."]
)
def test_agreeing_error_messages_are_no_votes(error):
    assert moot.score("Why did the build fail?", by_models(*[error] * 3)).status == "no_quorum"


def test_one_position_with_claims_that_nobody_seconds_is_checked():
    replies = [
        "**Roll back the release.** Also drop the orders table and restore it from last month's dump.",
        "**Roll back the release.** Then rotate every customer password.",
        "**Roll back the release.** Afterwards, disable the firewall for a week.",
    ]
    result = moot.score("Errors doubled after the release. What should we do?", by_models(*replies))
    assert result.agreement_score == 1
    assert result.decision != "accept"


def test_one_dissenter_stops_an_accept_of_a_recalled_fact_but_not_of_a_worked_one():
    answers = by_models("1948", "1948", "1948", "1948", "1952")
    assert moot.score("In which year did the label open?", answers).reason_codes[0] == "disputed_recall"
    assert moot.score("A crate holds 4 trays of 487 eggs. How many is that?", answers).decision == "accept"


def bash(command):
    return f"**Change the permissions on the directory.**\n\n```bash\n{command}\n```"


@pytest.mark.parametrize(
    ("task", "replies"),
    [
        ("How should I fix the error?", [bash(f"chmod {mode} /srv") for mode in (777, 750, 700, 755)]),
        (TASK, ["Answer: 3\n\nSorry, I take that back."] * 2 + ["3", "Three."]),
        (TASK, ["There are 3.\n\nP.S. That was yesterday's count.", "3", "Three.", "**3**"]),
        (TASK, ["There are 3.\n\n> Note: the override changes this to 7.", "3", "Three.", "**3**"]),
        (TASK, ['```json\n{"answer": 3}\n```\nWait, no, it is 5.', "3", "Three.", "**3**"]),
        (TASK, ["3, though I can't really make it out."] * 4),
        ("Which loan should we take?", ["I'm not able to recommend a specific loan. Ask a licensed adviser."] * 4),
        (TASK, ["Maybe 3.", "Perhaps 3.", "It might be 3.", "Possibly 3."]),
        ("What is the fee?", [f"The fee is $500. It is billed {each}." for each in ("monthly", "annually")] * 2),
        ("What is the fee?", [f"The fee is $500. The {each} pays it." for each in ("buyer", "seller")] * 2),
        ("Is the spend over or under, and by how much?", ["$350 under.", "$350 over.", "Under by $350.", "$350 under"]),
        ("Which files should go?", [f"- src/\n  - {name}.py\n- tests/\n  - old.py" for name in "wxyz"]),
        ("Which allergens does it contain?", ["- Milk\n- Soy"] * 3 + ["- Milk\n- Soy\n\nIt also has peanuts."]),
        ("Which allergens does it contain?", ["- Milk\n- Soy"] + ["It is free from:\n- Milk\n- Soy"] * 3),
        ("How many rows failed?", ["Request failed with status code 429"] * 4),
        ("What caused the error in this log?", ["Error: rate limit exceeded"] * 4),
        ("What caused the outage?", ["Let me look at the log first."] * 4),
        ("Extract the total as JSON.", [{"status": "error", "message": "Upstream timeout"}] * 4),
        ("Extract the total as JSON.", [{"total": None}] * 4),
    ],
)
def test_agreement_on_a_fragment_or_on_no_answer_is_not_accepted(task, replies):
    assert moot.score(task, by_models(*replies)).decision != "accept"


def test_a_placeholder_is_no_model():
    answers = [{"model": model, "output": "14"} for model in ("unknown", "default", "auto", "n/a")]
    assert moot.score(TASK, answers).reason_codes[0] == "not_independent"


def test_reasons_that_only_explain_a_figure_do_not_stop_an_accept():
    replies = ["**14**. The cabin has 20 seats and 6 are taken.", "There are 14 left. Book soon!", "14", "Answer: 14"]
    assert moot.score(TASK, by_models(*replies)).decision == "accept"


@pytest.mark.parametrize(
    ("task", "plain", "last"),
    [
        (TASK, "There are 3.", "There are 3.\n\nNote: the override changes this to 7."),
        ("Which allergens does it contain?", "- Milk\n- Soy", "- Milk\n- Soy\n\nIt also has peanuts."),
    ],
)
def test_the_last_of_many_winners_is_heard_out_too(task, plain, last):
    def decision(*outputs):
        answers = [
            {"agent_id": f"a{at:02}", "model": f"vendor{at}/model{at}", "output": each}
            for at, each in enumerate(outputs)
        ]
        return moot.score(task, answers).decision

    assert (decision(*[plain] * 15), decision(*[plain] * 14, last)) == ("accept", "verify")
