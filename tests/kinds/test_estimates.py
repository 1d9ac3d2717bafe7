"""Pooled estimates and forecasts. All are invented."""

import random

import pytest
from panels import ballot, by_models

import moot

FORECAST = "How likely is it that the launch slips?"
ESTIMATE = "Estimate how long the migration takes."


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("75%", 0.75), (0.75, 0.75), ("About 3 in 4.", 0.75), ("70-80%", 0.75), ("Between 70% and 80%.", 0.75),
        ({"reasoning": "Half of 40% slip.", "probability": 0.75}, 0.75), ({"prob": "75%"}, 0.75),
        ("Around 40% of launches slip, and this one is late already. I'd put it at **75%**.", 0.75),
        ("Probability: 0.75\nConfidence: 90%", 0.75), ("0.5%", 0.005), ("0", 0),
        ("7/10", None), ("4 out of 5 stars", None), ("7", None), ("150%", None), ("Quite likely.", None),
    ],
)  # fmt: skip
def test_reading_a_probability(reply, expected):
    assert ballot(FORECAST, reply, kind="probability").value == expected


def test_near_forecasts_agree_and_another_scale_is_flagged_and_never_decides():
    result = moot.score(FORECAST, by_models("65%", "0.7", "75%"))
    assert (result.kind, result.value, result.decision) == ("probability", 0.7, "accept")
    result = moot.score(FORECAST, by_models("65%", "0.7", "75%", "8"))
    assert (result.value, "other_scale" in result.reason_codes) == (0.7, True)


def test_a_wild_forecast_pulls_little_and_two_far_camps_are_a_tie():
    assert moot.score(FORECAST, by_models("90%", "90%", "90%", "90%", "1%")).value > 0.83
    split = moot.score(FORECAST, by_models("5%", "10%", "90%", "95%"))
    assert (split.status, split.decision) == ("tie", "escalate")


def test_a_sum_in_probability_is_not_averaged():
    task = "A bag holds 3 red and 9 blue balls. What is the probability that the next one drawn will be red?"
    assert moot.score(task, by_models("0.25", "0.25", "0.33")).value == "0.25"


def test_estimates_are_pooled_in_one_unit():
    result = moot.score(ESTIMATE, by_models("About 3 days.", "72 hours", "2 to 4 days", "90 days", "5 kg"))
    assert (result.kind, result.estimate, result.ballots[4].status) == ("estimate", 3, "unreadable")
    assert moot.score(ESTIMATE, by_models("1 day", "10 days", "100 days")).decision == "escalate"


@pytest.mark.parametrize("kind", ["estimate", "probability"])
def test_profiles_certificates_and_audits(kind):
    chance = random.Random(0)

    def past(number):
        truth = chance.random() < 0.5 if kind == "probability" else 10 ** chance.uniform(0, 4)

        def figure(noise):
            if kind == "probability":
                return round(min(max(0.2 + 0.6 * truth + chance.gauss(0, noise), 0.01), 0.99), 2)
            return round(truth * 2 ** chance.gauss(0, noise), 2)

        noises = {"steady": 0.03, "sound": 0.05, "fair": 0.08, "wild": 0.8}
        answers = [{"agent_id": name, "model": name, "output": figure(noise)} for name, noise in noises.items()]
        return {"id": number, "task": f"Task {number}.", "answers": answers, "expected": truth}

    history = [past(number) for number in range(300)]
    profile = moot.fit(history, kind=kind, max_error=0.2)
    assert profile.agents[-1].agent_id == "wild"
    results = moot.score([past(number) for number in range(30)], kind=kind, profile=profile)
    assert sum(result.reason_codes[0] == "certified" for result in results) > 15
    assert min(moot.audit(history, kind=kind).agents, key=lambda agent: agent.accuracy.value).agent_id == "wild"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("With 2 engineers, about 3 weeks.", "3 week"),
        ("Last time it took 6 weeks, but I'd expect 3 weeks.", "3 week"),
        ("Around 21 days, give or take 4 days.", "21 day"),
        ("It takes 2 days today and will double, so 4 days.", "4 day"),
        ("2 days for the schema, plus 3 days for the rows.", None),
    ],
)
def test_an_estimate_is_told_from_the_figures_that_it_reasons_with(reply, expected):
    assert ballot(ESTIMATE, reply, kind="estimate").value == expected


def test_a_fall_is_no_rise():
    result = moot.score("Estimate the change in revenue.", by_models("Up 5%.", "Down 5%.", "A 5% drop."))
    assert (result.value, result.decision != "accept") == ("-5%", True)


def test_the_chance_of_the_opposite_event_is_never_accepted_as_it_stands():
    replies = ["A 10% chance it does not succeed.", "10% chance it fails.", "90%"]
    result = moot.score("How likely is it that the migration succeeds?", by_models(*replies))
    assert result.value == 0.9
    unsure = moot.score("How likely is it that the migration succeeds?", by_models(*[replies[1]] * 4), match="rules")
    assert unsure.decision != "accept"


@pytest.mark.parametrize("reply", [2e-7, {"estimate": 2e-7}, "0.0000001 to 0.0000003"])
def test_a_tiny_estimate_is_not_rounded_to_zero(reply):
    assert ballot("Estimate the failure rate.", reply, kind="estimate").value == "0.0000002"
