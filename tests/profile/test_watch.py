import json
import subprocess
import sys

import numpy as np
import pytest
from simulation import simulate

import moot
from moot.profile.sampling import Report, random_sample
from moot.profile.watch import find_breach

SKILLS = {"ace": 0.85, "bee": 0.75, "cat": 0.7, "dot": 0.7, "eve": 0.6}
REPORTING = {
    "every outcome": lambda wrong, drawn, luck: True,
    "checks and every error": lambda wrong, drawn, luck: drawn or wrong,
    "checks and some successes": lambda wrong, drawn, luck: drawn or (not wrong and luck < 0.5),
}


def reports(chance, errors, is_reported):
    wrong, drawn, luck = (
        chance.random(len(errors)) < errors,
        chance.random(len(errors)) < 0.05,
        chance.random(len(errors)),
    )
    rows = zip(wrong.tolist(), drawn.tolist(), luck.tolist(), strict=True)
    return [Report(each[0] if is_reported(*each) else None, each[1], each[1]) for each in rows]


@pytest.mark.parametrize("reporting", REPORTING)
def test_a_certificate_right_at_its_bound_is_suspended_in_at_most_5_percent_of_long_runs(reporting):
    chance, runs = np.random.default_rng(0), 150
    alarms = sum(
        bool(find_breach(reports(chance, np.full(10_000, 0.1), REPORTING[reporting]), 0.1)) for _ in range(runs)
    )
    assert alarms <= 0.05 * runs


@pytest.mark.parametrize(("sound", "error"), [(0, 0.1), (3_000, 0.02), (3_000, 0.1)])
def test_a_jump_to_50_percent_is_caught_within_25_wrong_accepts(sound, error):
    chance = np.random.default_rng(1)
    for _ in range(100):
        run = reports(chance, np.r_[np.full(sound, error), np.full(200, 0.5)], REPORTING["every outcome"])
        twenty_fifth = [at for at in range(sound, len(run)) if run[at].wrong][24]
        assert find_breach(run[: twenty_fifth + 1], 0.1)


def test_reported_successes_cannot_hide_a_breach_from_the_checks():
    chance = np.random.default_rng(2)
    errors = np.r_[np.full(2_000, 0.05), np.full(2_000, 0.5)]
    breaches = [find_breach(reports(chance, errors, REPORTING["checks and some successes"]), 0.1) for _ in range(30)]
    assert all(breach and "random checks" in breach.reason and breach.start > 1_500 for breach in breaches)


def test_a_breach_shows_where_reviewers_reach_only_a_few_of_the_checks():
    run = [Report(at % 20 == 0 if at % 10 == 0 else None, drawn=True, reviewed=at % 10 == 0) for at in range(600)]
    assert find_breach(run, 0.1)


def test_which_outcomes_are_a_random_sample():
    right, wrong, unknown = Report(False), Report(True), Report(None)
    assert random_sample([right, wrong] * 20 + [unknown] * 5) == set(range(40))
    assert random_sample([wrong, unknown, unknown] * 20) == set()
    waiting, volunteered, reviewed = Report(None, True), Report(True, True), Report(False, True, True)
    assert random_sample([waiting, volunteered, waiting, reviewed, volunteered, reviewed, wrong]) == {3, 4, 5}


@pytest.fixture(scope="module")
def profile():
    return moot.fit(simulate(SKILLS, 600), max_error=0.1)


def misled(history):
    return [panel | {"expected": "77"} if at % 2 else panel for at, panel in enumerate(history)]


def test_like_traffic_keeps_the_certificate_and_shows_no_shift(profile):
    found = moot.watch(profile, simulate(SKILLS, 600, seed=5))
    assert (found.certificate, found.shifts, found.agents[0].agent_id) == ("holds", (), "ace")
    assert found.sampled == found.accepted > 300 and found.observed_error.value < 0.1


def test_without_labels_it_is_unchecked_and_an_agents_decline_still_shows(profile):
    found = moot.watch(profile, simulate(SKILLS | {"bee": 0.2}, 200, seed=5, labels=False))
    assert found.certificate == "unchecked" and found.observed_error is None
    assert (found.shifts[0].of, found.shifts[0].agent_id) == ("dissent", "bee")
    assert "agreement" in {shift.of for shift in found.shifts}


def test_an_early_stop_is_not_taken_for_a_shift(profile):
    history = []
    for panel in simulate(SKILLS, 300, seed=5):
        ballots = moot.score("", panel["answers"], profile=profile, stop_early=True).ballots
        spared = {ballot.agent_id for ballot in ballots if ballot.status == "not_asked"}
        unasked = {"output": None, "status": "not_asked"}
        history.append(
            {"answers": [each | unasked if each["agent_id"] in spared else each for each in panel["answers"]]}
        )
    assert moot.watch(profile, history).shifts == ()


def test_the_command_suspends_the_file_and_then_nothing_is_accepted(profile, tmp_path):
    path, history = tmp_path / "profile.json", tmp_path / "later.jsonl"
    unanimous = [{"agent_id": name, "output": "1"} for name in SKILLS]

    def watch(panels, *flags):
        history.write_text("".join(json.dumps(panel) + "\n" for panel in panels))
        done = subprocess.run(
            [sys.executable, "-m", "moot", "watch", path, history, *flags], capture_output=True, text=True
        )
        return done.returncode, done.stdout, moot.score("", unanimous, profile=path).reason_codes[0]

    profile.save(path)
    later = simulate(SKILLS, 200, seed=5)
    assert watch(later)[::2] == (0, "certified")
    assert watch(misled(later), "--no-suspend")[::2] == (3, "certified")
    status, output, code = watch(misled(later), "--json")
    assert (status, json.loads(output)["certificate"], code) == (3, "suspended", "certificate_suspended")
    assert watch(later)[::2] == (3, "certificate_suspended")
    assert moot.Profile.load(path).certificate_id == profile.certificate_id


def test_the_commands_json_is_valid_under_any_locale(profile, tmp_path, monkeypatch):
    path, history = tmp_path / "profile.json", tmp_path / "later.jsonl"
    profile.save(path)
    history.write_text(json.dumps({"answers": [{"agent_id": name, "output": "1"} for name in ("zoë", "bo")]}))
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    output = subprocess.check_output([sys.executable, "-m", "moot", "watch", path, history, "--json"])
    assert "zoë" in [agent["agent_id"] for agent in json.loads(output)["agents"]]


def test_an_error_clearly_above_the_bound_is_never_said_to_hold():
    profile = moot.fit([{"expected": n, "answers": [n, n, n]} for n in range(100)], max_error=0.1)
    later = [{"expected": n + (n % 6 == 0), "answers": [n, n, n]} for n in range(150)]
    assert moot.watch(profile, later).certificate == "doubtful"
