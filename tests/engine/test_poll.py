import pytest
from simulation import accuracy, results, simulate

import moot

SKILLS = {"ace": 0.9, "bee": 0.8, "cat": 0.7, "dot": 0.5, "eve": 0.5, "fox": 0.4, "gus": 0.4, "hal": 0.3}
LATER = simulate(SKILLS, 300, seed=1)


@pytest.fixture(scope="module")
def profile():
    return moot.fit(simulate(SKILLS, 300))


def spared(result):
    return {ballot.agent_id for ballot in result.ballots if ballot.status == "not_asked"}


def test_it_saves_the_calls_that_fit_reports_and_keeps_the_accuracy(profile):
    saved = sum(len(spared(result)) for result in results(LATER, profile=profile, stop_early=True)) / (300 * 8)
    assert saved > 0.5
    assert saved == pytest.approx(profile.report.calls_saved, abs=0.04)
    assert accuracy(LATER, profile=profile, stop_early=True) >= accuracy(LATER, profile=profile) - 0.01


def test_nothing_of_a_seat_that_was_not_asked_is_used(profile):
    for panel, result in zip(LATER, results(LATER, profile=profile, stop_early=True), strict=True):
        decoys = [
            a | {"output": "Oslo", "saw": ["ace"]} if a["agent_id"] in spared(result) else a for a in panel["answers"]
        ]
        assert moot.score(panel["task"], decoys, profile=profile, stop_early=True) == result


def test_a_profile_of_other_agents_spares_no_seat(profile):
    answers = [{"agent_id": f"new-{at}", "output": "2" if at == 7 else "1"} for at in range(8)]
    assert not spared(moot.score("", answers, profile=profile, stop_early=True))


def test_it_never_stops_before_an_explicit_quorum(profile):
    answers = [{"agent_id": name, "output": "" if name == "bee" else "1"} for name in SKILLS]
    result = moot.score("", answers, profile=profile, stop_early=True, quorum=6)
    assert (result.status, result.clusters[0].size, len(spared(result)), result.agreement_score) == (
        "decided",
        6,
        1,
        0.8571,
    )


def test_cheap_agents_are_asked_first():
    skills = {"dear": 0.85, "cheap": 0.8, "fair": 0.8}
    profile = moot.fit(simulate(skills, 200, costs={"dear": 30, "cheap": 1, "fair": 3}))
    assert [agent.agent_id for agent in profile.agents] == ["cheap", "fair", "dear"]
    assert profile.report.cost_saved > profile.report.calls_saved


def test_a_poll_asks_step_by_step_and_matches_the_replay(profile):
    scorer = moot.Scorer(profile=profile)
    for panel, replayed in zip(LATER[:30], results(LATER[:30], profile=profile, stop_early=True), strict=True):
        replies = {answer["agent_id"]: answer["output"] for answer in panel["answers"]}
        poll = scorer.poll(panel["task"])
        with pytest.raises(moot.UsageError, match="ask 'ace' next"):
            poll.result()
        while not poll.settled:
            poll.record(replies[poll.next_agent])
        assert poll.result().model_dump(exclude={"ballots"}) == replayed.model_dump(exclude={"ballots"})
