"""Every history here is simulated."""

import numpy as np
import pytest
from scipy.stats import mannwhitneyu
from simulation import results, simulate, with_signals

import moot

SKILLS = {"ace": 0.7, "bee": 0.65, "cat": 0.6, "dot": 0.5}
BARE, BARE_LATER = simulate(SKILLS, 600), simulate(SKILLS, 1000, seed=1)
HISTORY, LATER = with_signals(BARE), with_signals(BARE_LATER, seed=1)


@pytest.fixture(scope="module")
def profile():
    return moot.fit(HISTORY)


@pytest.fixture(scope="module")
def plain():
    return moot.fit(BARE)


@pytest.fixture(scope="module")
def certified():
    return moot.fit(HISTORY, max_error=0.1)


def outcomes(panels, **settings):
    scored = results(panels, **settings)
    right = [result.value == panel["truth"] for panel, result in zip(panels, scored, strict=True)]
    return np.array([result.confidence for result in scored]), np.array(right)


def auroc(confidence, right):
    return mannwhitneyu(confidence[right], confidence[~right]).statistic / right.sum() / (~right).sum()


def typical(profile, outputs="1111", **sure):
    """Answers with each agent's median signal, or the one given."""
    curves = {agent.agent_id: agent.signals["sure"] for agent in profile.agents}
    medians = {name: curve.values[curve.shifts.index(0)] for name, curve in curves.items()}
    return [
        {"agent_id": name, "output": output, "signals": {"sure": sure.get(name, medians[name])}}
        for name, output in zip(SKILLS, outputs, strict=True)
    ]


@pytest.mark.parametrize("stop_early", [False, True])
def test_an_informative_signal_gains_on_later_panels_and_stays_calibrated(profile, plain, stop_early):
    confidence, right = outcomes(LATER, profile=profile, stop_early=stop_early)
    plain_confidence, plain_right = outcomes(LATER, profile=plain, stop_early=stop_early)
    assert right.mean() > plain_right.mean() + 0.05
    assert auroc(confidence, right) > auroc(plain_confidence, plain_right) + 0.03
    for third in np.array_split(confidence.argsort(), 3):
        assert confidence[third].mean() == pytest.approx(right[third].mean(), abs=0.05)


def test_the_findings_say_which_signals_help(profile):
    helps, idle = profile.report.findings[-2:]
    assert (helps.endswith("weigh each answer: sure."), idle.endswith("are not used: noise.")) == (True, True)
    assert all(list(agent.signals) == ["sure"] for agent in profile.agents)


@pytest.mark.parametrize("seed", range(3))
def test_noise_changes_no_number(plain, seed):
    noisy = moot.fit(with_signals(BARE, seed=seed, told=0))
    assert (noisy.agents, noisy.weighing, noisy.report.moot) == (plain.agents, plain.weighing, plain.report.moot)


def test_without_labels_signals_are_not_used():
    profile = moot.fit(with_signals(simulate(SKILLS, 100, labels=False)))
    assert "takes labels" in profile.report.findings[-1]
    assert not any(agent.signals for agent in profile.agents)


def test_a_signal_may_point_either_way_for_each_agent():
    def turned(answer):
        return answer | {"signals": {"sure": answer["signals"]["sure"] * (-1 if answer["agent_id"] == "bee" else 1)}}

    profile = moot.fit([panel | {"answers": list(map(turned, panel["answers"]))} for panel in HISTORY])
    assert [agent.agent_id for agent in profile.agents if agent.signals["sure"].shifts[-1] < 0] == ["bee"]


@pytest.mark.parametrize("outputs", ["1111", "1112", "2111", "1123"])
@pytest.mark.parametrize("value", [None, 1e308])
def test_an_absent_or_wild_signal_earns_no_more_than_a_typical_one(profile, outputs, value):
    usual = moot.score("", typical(profile, outputs), profile=profile)
    for name in SKILLS:
        result = moot.score("", typical(profile, outputs, **{name: value}), profile=profile)
        assert result.confidence <= usual.confidence
        assert "unknown_signals" in result.reason_codes


@pytest.mark.parametrize("stop_early", [False, True])
def test_panels_that_lose_their_signals_are_not_overconfident(profile, stop_early):
    confidence, right = outcomes(BARE_LATER, profile=profile, stop_early=stop_early)
    sure = confidence >= 0.85
    assert confidence.mean() <= right.mean() + 0.03
    assert confidence[sure].mean() <= right[sure].mean() + 0.02


def test_a_few_wild_values_in_the_history_do_no_harm(profile):
    def spoilt(panel):
        return panel | {"answers": [answer | {"signals": {"sure": 1e308}} for answer in panel["answers"]]}

    wild = moot.fit([*map(spoilt, HISTORY[:20]), *HISTORY[20:]])
    assert outcomes(LATER, profile=wild)[1].mean() > outcomes(LATER, profile=profile)[1].mean() - 0.02


@pytest.mark.parametrize("stop_early", [False, True])
def test_a_certificate_keeps_its_bound_and_needs_the_signal(certified, stop_early):
    scored = zip(LATER, results(LATER, profile=certified, stop_early=stop_early), strict=True)
    accepted = [result.value == panel["truth"] for panel, result in scored if result.decision == "accept"]
    assert (len(accepted) > 600, np.mean(accepted) >= 0.9) == (True, True)
    first = certified.agents[0].agent_id
    assert moot.score("", typical(certified), profile=certified, stop_early=stop_early).decision == "accept"
    for value in (None, 1e9):
        result = moot.score("", typical(certified, **{first: value}), profile=certified, stop_early=stop_early)
        assert (result.decision, result.reason_codes[0]) == ("verify", "not_covered")
        assert "the signal sure" in result.reasons[0]


def test_a_signal_that_was_often_absent_may_be_absent_but_not_from_every_answer():
    profile = moot.fit(with_signals(BARE, absence=0.15), max_error=0.15)
    assert moot.score("", typical(profile, ace=None), profile=profile).decision == "accept"
    assert moot.score("", typical(profile, **dict.fromkeys(SKILLS)), profile=profile).reason_codes[0] == "not_covered"


def test_the_signals_of_a_seat_that_was_not_asked_are_not_used(certified):
    last = certified.agents[-1].agent_id
    one, other = (
        moot.score("", typical(certified, **change), profile=certified, stop_early=True)
        for change in ({}, {last: None})
    )
    assert "stopped_early" in one.reason_codes
    assert one == other


def test_the_fields_of_records_are_weighed_by_signals_and_do_not_multiply_noise():
    def as_records(panels):
        def record(value):
            return dict.fromkeys("abcdef", value)

        return [
            {"expected": record(p["truth"]), "answers": [a | {"output": record(a["output"])} for a in p["answers"]]}
            for p in panels
        ]

    profile = moot.fit(as_records(HISTORY[:200]))
    assert (profile.unit, list(profile.agents[0].signals)) == ("fields", ["sure"])
