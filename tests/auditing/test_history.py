import random

import numpy as np
import pytest
from simulation import simulate

import moot
from moot.auditing.dependence import krippendorff_alpha

SKILLS = {"ace": 0.8, "bee": 0.75, "cat": 0.7}


@pytest.mark.parametrize("labels", [True, False])
@pytest.mark.parametrize(("sources", "echoes"), [(1, 4), (2, 3), (3, 9), (6, 0)])
def test_a_known_number_of_independent_sources_comes_back(sources, echoes, labels):
    skills = {f"s{n}": 0.7 for n in range(sources)}
    audit = moot.audit(simulate(skills, 400, echoes={f"e{n}": "s0" for n in range(echoes)}, labels=labels))
    assert (audit.seats, audit.effective_votes) == (sources + echoes, pytest.approx(sources, abs=0.3))
    assert [len(group) for group in audit.echo_groups] == [echoes + 1] * bool(echoes)


@pytest.mark.parametrize("labels", [True, False])
def test_echoes_that_sometimes_stray_are_still_found(labels):
    history, chance = simulate(SKILLS, 500, echoes={"e1": "cat", "e2": "cat"}, labels=labels), random.Random(0)
    for answer in (answer for panel in history for answer in panel["answers"][3:]):
        answer["output"] = str(chance.randrange(4)) if chance.random() < 0.06 else answer["output"]
    audit = moot.audit(history)
    assert audit.echo_groups == (("cat", "e1", "e2"),)
    assert audit.effective_votes == pytest.approx(3, abs=0.4)


@pytest.mark.parametrize("labels", [True, False])
def test_an_agent_that_answers_at_random_is_not_independent(labels):
    audit = moot.audit(simulate(SKILLS | {"dice": 0.25}, 400, echoes={"dice-2": "dice"}, labels=labels))
    assert {agent.agent_id for agent in audit.agents if agent.random} == {"dice", "dice-2"}
    assert (audit.effective_votes, set(audit.recommended)) == (pytest.approx(3, abs=0.2), set(SKILLS))


def test_the_loss_without_an_agent_is_what_an_audit_without_it_shows():
    history = simulate(SKILLS, 200, echoes={"parrot": "cat"})
    rest = [panel | {"answers": [each for each in panel["answers"] if each["agent_id"] != "ace"]} for panel in history]
    whole, without = moot.audit(history), moot.audit(rest)
    [loss] = [agent.loss_without for agent in whole.agents if agent.agent_id == "ace"]
    assert loss == pytest.approx(whole.panel.value - without.panel.value, abs=0.006)


def test_it_recommends_the_smallest_panel_that_keeps_the_accuracy():
    audit = moot.audit(simulate(SKILLS, 600, echoes={f"e{n}": "cat" for n in range(4)}))
    loss = {agent.agent_id: agent.loss_without for agent in audit.agents}
    assert audit.finding == "7 seats, 3.0 independent votes: these 3 do as well as all."
    assert loss["ace"] > 0.03 > abs(loss["e1"])
    assert audit.panel.value > audit.best_agent.value > audit.majority.value
    assert audit.acceptance[0].error < audit.acceptance[-1].error == pytest.approx(1 - audit.panel.value, abs=0.01)


def test_pairs_tell_skill_from_shared_mistakes():
    pairs = {pair.agents: pair for pair in moot.audit(simulate(SKILLS, 600, echoes={"echo": "cat"})).pairs}
    twins, strangers = pairs["cat", "echo"], pairs["ace", "bee"]
    assert (twins.beyond_chance, twins.same_mistake, twins.echo) == (1, 1, 1)
    assert (strangers.beyond_chance, strangers.echo) == (pytest.approx(0.49, abs=0.08), 0)
    assert strangers.same_mistake < 0.1


def test_without_labels_it_does_not_speak_of_accuracy():
    audit = moot.audit(simulate(SKILLS, 100, labels=False))
    assert (audit.measure, audit.panel, audit.agents[0].accuracy) == ("agreement", None, None)
    assert "not accuracy" in audit.notes[0]


def test_unanimous_mistakes_are_listed_widest_first():
    wrong = [
        {"id": f"w{n}", "expected": "9", "answers": simulate({"a": 1, "b": 1, "c": 1}, 1)[0]["answers"][:n]}
        for n in (2, 3)
    ]
    audit = moot.audit(simulate({"a": 1, "b": 0.7, "c": 0.7}, 30) + wrong)
    assert [(mistake.id, mistake.agents) for mistake in audit.unanimous_mistakes] == [("w3", 3), ("w2", 2)]


def test_ratings_get_alpha_harshness_and_correlation():
    chance, panels = random.Random(0), []
    for truth in (chance.randint(2, 5) for _ in range(200)):
        ratings = {
            "harsh": truth - 1,
            "fair": truth,
            "near": truth - chance.randint(0, 1),
            "dice": chance.randint(1, 5),
        }
        panels.append({"answers": [{"agent_id": name, "output": rating} for name, rating in ratings.items()]})
    audit = moot.audit(panels, scale="ordinal")
    agents = {agent.agent_id: agent for agent in audit.agents}
    assert agents["harsh"].harshness > 0.5 > -0.5 > agents["fair"].harshness
    assert agents["harsh"].correlation > 0.7 > 0.2 > agents["dice"].correlation
    assert (agents["dice"].random, 0.2 < audit.alpha < 0.6) == (True, True)


def test_alpha_matches_a_case_worked_by_hand():
    # Mid-ranks are 1.5, 3.5 and 5.5. Their variance is 3.2 overall, and 8, 0 and 8 within the items.
    assert krippendorff_alpha(np.array([[1, 3], [2, 2], [1, 3]], dtype=float)) == pytest.approx(1 - (16 / 3) / 3.2)
    assert krippendorff_alpha(np.array([[1, 1], [2, 2], [5, np.nan]])) == 1


@pytest.mark.parametrize("count", [1, 3, 12])
@pytest.mark.parametrize("more", [{}, {"scale": "ordinal"}])
def test_a_tiny_history_gets_a_warning_and_no_crash(count, more):
    assert "few" in moot.audit(simulate(SKILLS, count), **more).notes[-1]


def test_without_labels_the_best_of_three_independent_agents_is_not_its_own_yardstick():
    audit = moot.audit(simulate({"alder": 0.8, "birch": 0.7, "cedar": 0.6}, 200, labels=False))
    assert len(audit.recommended) > 1
    assert audit.effective_votes > 2.7


def table(rows):
    """Panels from (label, answers by agent)."""
    return [
        {"expected": label, "answers": [{"agent_id": name, "output": said} for name, said in answers.items()]}
        for label, answers in rows
    ]


def test_pure_noise_is_not_recommended():
    draw = random.Random(1).choice
    audit = moot.audit(table((draw("1234"), {name: draw("1234") for name in "xyz"}) for _ in range(300)))
    assert (audit.recommended, [agent.random for agent in audit.agents]) == ((), [True] * 3)


def test_labels_in_another_coding_are_pointed_out():
    audit = moot.audit(table((str(n % 4), dict.fromkeys("xyz", str(10 + n % 4))) for n in range(60)))
    assert (audit.recommended, "written the same way" in " ".join(audit.notes)) == ((), True)


def test_agents_that_never_err_are_not_called_independent():
    assert "at most" in moot.audit(table((str(n), dict.fromkeys("xyz", str(n))) for n in range(60))).finding


def test_with_two_sources_and_no_labels_neither_is_dropped():
    rows = ((None, {"x": str(n), "y": str(n), "z": str(n + (n % 5 < 2))}) for n in range(200))
    audit = moot.audit(table(rows))
    assert ("z" in audit.recommended, len(audit.recommended), audit.by_size[-1].measure.value) == (True, 2, 1)


def test_skill_is_seen_where_the_right_answer_never_varies():
    chance = random.Random(0)

    def answer(name, skill):
        return {"agent_id": name, "output": 0 if chance.random() < skill else chance.randint(0, 5)}

    skills = {"a": 0.7, "b": 0.7, "c": 0.7, "dice": 0}
    audit = moot.audit([{"expected": 0, "answers": [answer(*each) for each in skills.items()]} for _ in range(200)])
    assert [agent.agent_id for agent in audit.agents if agent.random] == ["dice"]
