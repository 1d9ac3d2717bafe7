import random
import statistics

import pytest
from panels import ballot, by_models

import moot

TASK = "Rate the essay from 1 to 5."
JUDGES = {
    "harsh": (-1.5, 0.2),
    "stern": (-1, 0.4),
    "strict": (-1, 0.5),
    "fair": (0, 0.5),
    "kind": (0.8, 0.5),
    "wild": (0, 1.5),
}
BALANCED = {
    "harsh": (-1.3, 0.3),
    "stern": (-0.7, 0.4),
    "fair": (0, 1.0),
    "wild": (0, 1.2),
    "kind": (0.7, 0.4),
    "soft": (1.3, 0.3),
}


def rate(*outputs, **more):
    return moot.score(TASK, by_models(*outputs), scale="ordinal", **more)


def items(judges, count, seed):
    chance = random.Random(seed)
    for _ in range(count):
        truth = chance.choice([1, 2, 2, 3, 3, 3, 4, 4, 5])
        ratings = {
            name: min(5, max(1, round(truth + bias + chance.gauss(0, noise)))) for name, (bias, noise) in judges.items()
        }
        yield {
            "task": TASK,
            "expected": truth,
            "answers": [{"agent_id": name, "output": r} for name, r in ratings.items()],
        }


@pytest.mark.parametrize(
    ("output", "value"),
    [
        *[
            (output, "4")
            for output in (4, 4.0, "4/5", "four", "[[4]]", "**Rating:** 4 out of 5", {"score": 4, "tags": []})
        ],
        ("It has 2 typos and 3 good points. On a scale of 1 to 5, I give it a 4.", "4"),
        ("Clarity score: 2. Depth score: 5. Overall: 4", "4"),
        ("3,5", "3.5"),
        ("On a scale of 1 to 5, this is a 2.", "2"),
        ("Four out of five stars.", "4"),
        ("3. The argument wanders.", "3"),
        *[(output, None) for output in ("4/10", "This is a good one.", "Paragraph 2 is weak.")],
        *[(output, None) for output in ("7", "3 or 4", "3-4", "Great essay!", "", "I can't judge this.")],
    ],
)
def test_a_rating_is_read(output, value):
    assert ballot(TASK, output, scale="ordinal").value == value


def test_near_ratings_are_near_agreement():
    near, far = rate(4, 5, 4, 5, 4), rate(1, 5, 1, 5, 4)
    assert (near.value, near.spread, near.agreement_score, near.status) == ("4", 0.4, 0.8, "decided")
    assert (far.value, far.spread) == ("4", 1.6)
    assert near.confidence > far.confidence
    assert near.decision == "accept" != far.decision


def test_an_even_split_is_a_tie_only_when_it_is_wide():
    assert (rate(4, 4, 5, 5).status, rate(4, 4, 5, 5).value) == ("decided", "4.5")
    assert (rate(1, 1, 5, 5).status, rate(1, 1, 5, 5).decision) == ("tie", "escalate")


def test_the_median_is_weighted_and_discounts_echoes():
    assert moot.score(TASK, [{"output": 2, "weight": 3}, 4, 5], scale="ordinal").value == "2"
    samples = [{"output": rating, "model": "oak"} for rating in (1, 1, 2, 2)]
    assert moot.score(TASK, samples + by_models(4, 4, 5), scale="ordinal").value == "4"


def test_options_in_words_are_a_scale():
    result = moot.score(
        "", by_models("poor", "Good.", "fair"), options=["poor", "fair", "good"], scale="ordinal", require="fair"
    )
    assert (result.value, result.passed) == ("fair", True)


@pytest.mark.parametrize(("judges", "labelled"), [(JUDGES, True), (BALANCED, True), (BALANCED, False)])
def test_the_fitted_rating_is_closer_to_the_truth_than_the_plain_median(judges, labelled):
    history = [item | {"expected": item["expected"] if labelled else None} for item in items(judges, 300, 0)]
    profile, later = moot.fit(history, scale="ordinal"), list(items(judges, 500, 1))
    fitted = [
        abs(float(r.value) - item["expected"])
        for r, item in zip(moot.score(later, profile=profile), later, strict=True)
    ]
    plain = [abs(statistics.median(a["output"] for a in item["answers"]) - item["expected"]) for item in later]
    assert statistics.fmean(fitted) < 0.7 * statistics.fmean(plain)


def test_a_harsh_but_steady_judge_keeps_its_worth():
    agents = {agent.agent_id: agent for agent in moot.fit(list(items(JUDGES, 300, 0)), scale="ordinal").agents}
    assert agents["harsh"].rating.harshness > 1 > 0 > agents["kind"].rating.harshness
    assert agents["harsh"].weight > 3 * agents["wild"].weight
