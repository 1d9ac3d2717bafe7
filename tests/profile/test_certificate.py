import numpy as np
import pytest
from scipy.stats import binom
from simulation import results, simulate

import moot
from moot.profile.certificate import Trial, certify, plan_tests, to_set_aside
from moot.profile.change_point import last_change
from moot.profile.label_needs import unearned

SKILLS = {"ace": 0.8, "bee": 0.7, "cat": 0.7, "dot": 0.6, "eve": 0.5}
LATER = simulate(SKILLS, 1500, seed=99)
UNANIMOUS = [{"agent_id": name, "output": "1"} for name in SKILLS]


@pytest.fixture(scope="module")
def profile():
    return moot.fit(simulate(SKILLS, 600), max_error=0.1)


@pytest.mark.parametrize("overconfidence", [0, 0.1])
def test_over_many_draws_the_bound_fails_no_more_often_than_it_says(overconfidence):
    """True confidence is uniform from 0.5 to 1, so accepting from t is wrong (1 - t) / 2 of the time."""
    chance, draws, failures, earned = np.random.default_rng(0), 400, 0, 0
    for _ in range(draws):
        planning, true = chance.uniform(0.5, 1, 100), chance.uniform(0.5, 1, 300)
        trials = [
            Trial(p + overconfidence, True, right) for p, right in zip(true, chance.random(300) < true, strict=True)
        ]
        tests = plan_tests(np.minimum(planning + overconfidence, 1), 300, 0.15)
        if (threshold := certify(trials, tests, 0.15).threshold) is not None:
            earned += 1
            failures += (1 - max(threshold - overconfidence, 0.5)) / 2 > 0.15
    assert failures <= 0.05 * draws
    assert earned > draws / 3


def test_whole_fits_rarely_certify_a_bound_that_is_just_out_of_reach():
    """A lone agent is wrong 21% of the time, whatever its confidence."""
    fits = [moot.fit(simulate({"ace": 0.79}, 90, seed=seed), max_error=0.2) for seed in range(80)]
    assert sum(fit.certificate.all_seats.threshold is not None for fit in fits) <= binom.ppf(0.95, 80, 0.05)


@pytest.mark.parametrize("stop_early", [False, True])
def test_later_accepted_answers_keep_the_bound(profile, stop_early):
    scored = zip(LATER, results(LATER, profile=profile, stop_early=stop_early), strict=True)
    accepted = [result.value == panel["truth"] for panel, result in scored if result.decision == "accept"]
    assert len(accepted) > 0.5 * len(LATER)
    assert np.mean(accepted) >= 0.9


def test_its_rows_fit_nothing_else():
    history = simulate(SKILLS, 300)
    honest = moot.fit(history, max_error=0.2)
    untouched = [
        moot.fit([*history[:at], history[at] | {"expected": "77"}, *history[at + 1 :]], max_error=0.2)
        for at in range(9)
    ]
    same = [fit.model_dump(exclude={"certificate"}) == honest.model_dump(exclude={"certificate"}) for fit in untouched]
    assert honest.report.panels + honest.certificate.rows == 300
    assert 3 < sum(same) < 9


@pytest.mark.parametrize(
    ("answers", "settings", "cause"),
    [
        (UNANIMOUS[:4], {}, "lacks eve"),
        ([*UNANIMOUS, {"agent_id": "zed", "output": "1"}], {}, "zed did not sit"),
        ([*UNANIMOUS[1:], UNANIMOUS[0] | {"saw": ["bee"]}], {}, "saw each other"),
        ([*UNANIMOUS[1:], UNANIMOUS[0] | {"weight": 9}], {}, "weights of their own"),
        (UNANIMOUS, {"match": "exact"}, "match meaning, not exact"),
        (UNANIMOUS, {"quorum": 1}, "quorum"),
    ],
)
def test_it_covers_only_the_panel_and_matching_that_it_was_fitted_with(profile, answers, settings, cause):
    assert moot.score("", UNANIMOUS, profile=profile).decision == "accept"
    result = moot.score("", answers, profile=profile, **settings)
    assert result.decision == "verify"
    assert cause in result.reasons[0]


@pytest.mark.parametrize(
    "mark",
    [
        lambda answer, right: right or None,
        lambda answer, right: None if right else False,
        lambda answer, right: right if answer["agent_id"] == "ace" else None,
    ],
)
def test_marks_that_hide_failures_are_refused(mark):
    history = [
        {"answers": [a | {"correct": mark(a, a["output"] == p["truth"])} for a in p["answers"]]} for p in LATER[:100]
    ]
    with pytest.raises(moot.UsageError, match="some answers only"):
        moot.fit(history, max_error=0.1)


def test_a_new_model_is_not_certified_on_the_old_ones_record():
    history = [
        panel | {"answers": [answer | {"model": "oak-1" if at < 300 else "oak-2"} for answer in panel["answers"]]}
        for at, panel in enumerate(LATER[:320])
    ]
    assert "20 fully labelled panels of the present" in moot.fit(history, max_error=0.1).certificate.all_seats.why_not


def test_the_agent_that_carries_the_panel_may_not_be_absent():
    history = simulate({"ace": 0.98, "bee": 0.5, "cat": 0.5}, 300)
    profile = moot.fit([p | {"answers": p["answers"][at % 8 == 0 :]} for at, p in enumerate(history)], max_error=0.1)
    assert moot.score("", UNANIMOUS[:3], profile=profile).decision == "accept"
    assert moot.score("", UNANIMOUS[1:3], profile=profile).decision != "accept"


@pytest.mark.parametrize(
    ("history", "max_error", "advice"),
    [
        (simulate(SKILLS, 40), 0.05, "plan on at least"),
        (simulate(SKILLS, 200, labels=False), 0.1, "it takes at least"),
        (simulate({"ace": 0.6}, 300), 0.1, "better agents"),
    ],
)
def test_a_bound_that_is_not_earned_says_why_and_accepts_nothing(history, max_error, advice):
    profile = moot.fit(history, max_error=max_error)
    assert advice in profile.certificate.all_seats.why_not
    assert not any(result.decision == "accept" for result in results(history, profile=profile))


def test_the_estimate_of_labels_is_steady_and_mostly_enough():
    """The most confident half is wrong 13% of the time, so a 15% bound is hard to earn."""
    chance = np.random.default_rng(0)

    def trials(count):
        return [Trial(p, True, chance.random() < p) for p in chance.uniform(0.5, 0.99, count)]

    def is_earned(labels):
        tested = to_set_aside(labels)
        tests = plan_tests(chance.uniform(0.5, 0.99, labels - tested), tested, 0.15)
        return certify(trials(tested), tests, 0.15).threshold is not None

    estimates = {size: [unearned(trials(size), 0.15).labels_needed for _ in range(30)] for size in (50, 120, 300)}
    given = {size: list(filter(None, found)) for size, found in estimates.items()}
    medians = [np.median(found) for found in given.values()]
    assert all(len(found) >= 20 for found in given.values()) and max(medians) < 2 * min(medians)
    assert np.mean([is_earned(labels) for found in given.values() for labels in found]) >= 0.7


def escalations_labelled(history):
    decided = zip(history, results(history), strict=True)
    return [panel | {"expected": None} if result.agreement_score > 0.6 else panel for panel, result in decided]


def test_labels_on_the_escalations_alone_are_noticed_and_certify_nothing():
    profile = moot.fit(escalations_labelled(LATER[:700]), max_error=0.3)
    assert profile.basis == "labels" and not profile.certificate.is_earned
    assert "no random sample" in profile.certificate.all_seats.why_not
    assert any("kept out of the certificate" in finding for finding in profile.report.findings)


def test_a_random_sample_beside_them_certifies_and_a_random_half_is_not_taken_for_picked():
    checks = [panel | {"sampled": True} for panel in LATER[700:1100]]
    assert moot.fit(escalations_labelled(LATER[:700]) + checks, max_error=0.15).certificate.rows == 300
    half = [panel | {"expected": None} if at % 2 else panel for at, panel in enumerate(LATER[:800])]
    assert moot.fit(half, max_error=0.15).certificate.rows == 300


def test_skipping_the_hard_ones_of_a_sample_earns_nothing():
    history = [panel | {"sampled": True} for panel in simulate({"ace": 0.75}, 400)]
    skipping = [p if p["answers"][0]["output"] == p["truth"] else p | {"expected": None} for p in history]
    assert not moot.fit(skipping, max_error=0.1).certificate.is_earned


def test_a_history_whose_errors_jump_is_not_certified_on_its_average():
    sound = [{"expected": n, "answers": [n, n, n]} for n in range(1000)]
    shifted = [{"expected": n + n % 2, "answers": [n, n, n]} for n in range(60)]
    profile = moot.fit(sound + shifted, max_error=0.1)
    assert moot.score("", [1, 1, 1], profile=profile).decision != "accept"
    assert any("error changes at panel 1,00" in finding for finding in profile.report.findings)
    assert (
        moot.score("", [1, 1, 1], profile=moot.fit(sound + shifted + sound[:200], max_error=0.1)).decision == "accept"
    )


def test_a_steady_history_is_seldom_cut():
    chance = np.random.default_rng(0)
    assert sum(bool(last_change(list(chance.random(2_000) < 0.1))) for _ in range(300)) <= 2


def test_a_file_of_escalations_alone_does_not_certify_unanimous_panels():
    history = [{"expected": n, "answers": [n, n, n + 1]} for n in range(200)]
    profile = moot.fit(history, max_error=0.1)
    assert moot.score("", [1, 1, 2], profile=profile).decision == "accept"
    assert moot.score("", [1, 1, 1], profile=profile).reason_codes[0] == "not_covered"
    assert moot.score("", [1, 1, 1], profile=profile, stop_early=True).decision != "accept"
    sampled = moot.fit([panel | {"sampled": True} for panel in history], max_error=0.1)
    assert moot.score("", [1, 1, 1], profile=sampled).decision == "accept"
