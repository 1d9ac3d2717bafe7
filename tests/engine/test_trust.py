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
