import json
from pathlib import Path

import numpy as np
import pytest
from simulation import accuracy, results, simulate, with_signals

import moot
from moot.cli import main
from moot.engine.grouping import Matching, group
from moot.profile.calibration import unknown_shares, vote_features
from moot.profile.history import History
from moot.profile.observations import observe
from moot.profile.signals import with_effects
from moot.profile.stopping import seats_asked
from moot.profile.weights import Logit
from moot.tally.by_profile import ByProfile, Roster
from moot.tally.weighing import rank_clusters

SKILLS = {"ace": 0.85, "bee": 0.75, "cat": 0.7, "dud": 0.35}
CLONES = {f"dud-{n}": "dud" for n in range(5)}
LATER = simulate(SKILLS, 500, seed=1, echoes=CLONES)


@pytest.fixture(scope="module")
def profile():
    return moot.fit(simulate(SKILLS, 200, echoes=CLONES))


def weights(profile):
    return {agent.agent_id: agent.weight for agent in profile.agents}


def test_labels_beat_a_majority_of_clones_and_the_best_agent(profile):
    assert accuracy(LATER, strategy="majority_vote") < 0.4
    assert accuracy(LATER, profile=profile) > 0.86
    assert profile.report.moot.low > profile.report.majority.high


def test_agents_that_err_together_share_their_weight():
    alone, echoed = (weights(moot.fit(simulate(SKILLS, 600, echoes=e))) for e in ({}, {"b2": "bee", "b3": "bee"}))
    assert echoed["bee"] + echoed["b2"] + echoed["b3"] == pytest.approx(alone["bee"], rel=0.35)


@pytest.mark.parametrize("stop_early", [False, True])
def test_confidence_is_calibrated(stop_early):
    profile = moot.fit(simulate(SKILLS, 1000, echoes=CLONES))
    scored = results(LATER, profile=profile, stop_early=stop_early)
    outcomes = [(result.confidence, result.value == p["truth"]) for p, result in zip(LATER, scored, strict=True)]
    outcomes.sort(key=lambda outcome: outcome[0])
    for half in (outcomes[:250], outcomes[250:]):
        confidence, right = np.mean(half, axis=0)
        assert confidence == pytest.approx(right, abs=0.07)


def test_scoring_computes_the_features_that_were_calibrated():
    panels = [moot.RecordedPanel.parse(panel) for panel in simulate(SKILLS, 40, absence=0.2)]
    profile, grouped = moot.fit(panels), [group(panel, Matching("rules")) for panel in panels]
    history = History.of([observe(each) for each in grouped])
    logit = Logit(np.array([weights(profile)[name] for name, _ in history.agents]), profile.weighing.none_right)
    fitted = vote_features(history, logit, history, profile.weighing.usual_seats, stopped=False)
    for row, each in zip(fitted, grouped, strict=True):
        basis = ByProfile(Roster(profile), each.answers)
        assert basis.features(each, rank_clusters(each, basis)) == pytest.approx(tuple(row), abs=1e-4)


def test_scoring_and_polls_heed_signals_as_the_fit_does():
    given = with_signals(simulate(SKILLS, 200, absence=0.1), absence=0.2)
    profile = moot.fit(given)
    for at, panel in enumerate(given[:40]):
        panel["answers"][0]["signals"]["sure"] = (-1) ** at * 1e308
    grouped = [group(moot.RecordedPanel.parse(panel), Matching("rules")) for panel in given]
    history = History.of([observe(each, expected="0") for each in grouped])
    names = [name for name, _ in history.agents]
    curves = {("sure", names.index(agent.agent_id)): agent.signals["sure"] for agent in profile.agents}
    history = with_effects(history, curves)
    logit = Logit(np.array([weights(profile)[name] for name in names]), profile.weighing.none_right)
    features = vote_features(history, logit, history, profile.weighing.usual_seats, stopped=False)
    for row, unknown, each in zip(features, unknown_shares(history, logit), grouped, strict=True):
        basis = ByProfile(Roster(profile), each.answers)
        clusters = rank_clusters(each, basis)
        assert basis.features(each, clusters) == pytest.approx(tuple(row), abs=1e-4)
        assert basis.unknown_share(each, clusters[0]) == pytest.approx(unknown)
    asked = seats_asked(history, logit.weights, profile.weighing.stop_margin)
    assert asked.sum() < history.present.sum()
    for row, result in zip(asked, results(given, profile=profile, stop_early=True), strict=True):
        polled = {ballot.agent_id for ballot in result.ballots if ballot.status != "not_asked"}
        assert polled == {names[at] for at in np.flatnonzero(row)}


def test_correct_flags_and_expected_answers_teach_the_same():
    history = simulate(SKILLS, 50)
    flagged = [{"answers": [a | {"correct": a["output"] == p["truth"]} for a in p["answers"]]} for p in history]
    respelt = [p | {"expected": ["99", f"{p['truth']}.0"]} for p in history]
    assert weights(moot.fit(history)) == pytest.approx(weights(moot.fit(flagged)), rel=1e-3)
    assert weights(moot.fit(history)) == weights(moot.fit(respelt))


def test_rows_may_lack_labels_and_agents_may_miss_tasks():
    history = simulate(SKILLS, 200, absence=0.2) + simulate(SKILLS, 50, seed=2, labels=False)
    profile = moot.fit(history)
    assert (profile.report.panels, profile.report.labelled, profile.agents[0].agent_id) == (250, 200, "ace")
    assert profile.agents[0].accuracy == pytest.approx(0.85, abs=0.07)


def test_an_expected_answer_off_the_options_is_an_error():
    with pytest.raises(moot.InputError, match="panel 0: expected: 'maybe'"):
        moot.fit([{"options": ["go", "wait"], "answers": ["go"], "expected": "maybe"}])


def test_it_says_when_one_agent_is_enough():
    profile = moot.fit(simulate({"ace": 0.97, "bee": 0.4, "cat": 0.4}, 200))
    assert profile.report.findings[0] == "One agent alone, ace, is as good as the panel."


def test_without_labels_echoes_are_merged_before_skill_is_estimated():
    profile = moot.fit(simulate(SKILLS, 300, echoes=CLONES, labels=False))
    assert {agent.agent_id for agent in profile.agents if agent.echo_of == "dud"} == set(CLONES)
    assert (profile.basis, profile.agents[0].agent_id) == ("agreement", "ace")
    assert accuracy(LATER, profile=profile) > 0.84


def test_without_labels_nothing_more_is_accepted():
    profile = moot.fit(simulate(SKILLS, 300, labels=False))
    named = [p | {"answers": [a | {"model": a["agent_id"]} for a in p["answers"]]} for p in simulate(SKILLS, 200)]
    for panels in (named, simulate(SKILLS, 200)):
        for estimated, plain in zip(results(panels, profile=profile), results(panels), strict=True):
            assert estimated.decision != "accept" or (plain.decision, plain.value) == ("accept", estimated.value)
            assert "estimate" in estimated.reasons[-1]


def test_new_agents_get_a_cautious_weight_and_a_reason(profile):
    newcomers = [{"agent_id": f"new-{n}", "output": "2"} for n in range(3)]
    result = moot.score("", [{"agent_id": "ace", "output": "1"}, *newcomers], profile=profile)
    assert result.value == "1"
    assert "new-0, new-1, new-2 (not in the profile)" in " ".join(result.reasons)
    assert moot.score("", newcomers, profile=profile).decision != "accept"


def test_an_agent_on_another_model_is_new():
    history = [p | {"answers": [a | {"model": "oak-1"} for a in p["answers"]]} for p in simulate(SKILLS, 200)]
    profile = moot.fit(history)

    def winner(model):
        answers = [{"agent_id": "ace", "output": "1", "model": model}, {"agent_id": "cat", "output": "2"}]
        return moot.score("", answers, profile=profile)

    assert (winner("oak-1").value, winner("oak-2").value) == ("1", "2")
    assert "another model" in " ".join(winner("oak-2").reasons)


def test_a_profile_survives_its_file_and_a_formatter(profile, tmp_path):
    profile.save(tmp_path / "p.json")
    assert moot.Profile.load(tmp_path / "p.json") == profile
    assert moot.Profile.from_json(json.dumps(json.loads(profile.to_json()), sort_keys=True)) == profile
    assert [path.name for path in tmp_path.iterdir()] == ["p.json"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:200], "not JSON"),
        (lambda text: "[]", "not a moot profile"),
        (lambda text: text.replace('"version": 2', '"version": 99'), "version 99.*upgrade moot"),
        (lambda text: text.replace('"weight": ', '"weight": -', 1), r"damaged \(agents\[0\]\.weight"),
        (lambda text: text.replace('"ace"', '"ice"'), "checksum"),
    ],
)
def test_a_damaged_or_newer_file_is_a_clear_error(profile, spoil, message):
    with pytest.raises(moot.UsageError, match=message):
        moot.Profile.from_json(spoil(profile.to_json()))


@pytest.mark.parametrize("version", [1, 2])
def test_a_file_of_each_format_opens_whole(version):
    path = Path(__file__).parent / f"format-{version}.json"
    stored = json.loads(path.read_text())
    opened = moot.Profile.load(path).model_dump(mode="json", exclude_unset=True)
    assert opened == {key: stored[key] for key in stored.keys() - {"format", "version", "sha256"}}
    assert stored["version"] == version
    assert accuracy(with_signals(simulate(SKILLS, 200, seed=3)), profile=path) > 0.85
    with pytest.raises(moot.UsageError, match="checksum"):
        moot.Profile.from_json(path.read_text().replace('"ace"', '"ice"'))


def test_the_command_leaves_out_bad_lines_and_never_overwrites_its_input(tmp_path, capsys):
    history, out = tmp_path / "history.jsonl", str(tmp_path / "p.json")
    history.write_text("".join(json.dumps(panel) + "\n" for panel in simulate(SKILLS, 30)) + "{oops\n")
    assert main(["fit", str(history), "-o", out, "--max-error", "0.1225"]) == 1
    shown = capsys.readouterr()
    assert "line 31" in shown.err
    assert "at most 12.25%" in shown.out and "not earned" in shown.out
    assert moot.Profile.load(out).report.panels == 30
    assert main(["fit", str(history), "-o", str(history)]) == 2
    assert main(["score", str(history), "--stop-early"]) == 2
