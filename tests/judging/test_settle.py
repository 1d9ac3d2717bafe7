import pytest
from panels import by_models

import moot

TASK = "How many passengers does the ferry carry?"
EVIDENCE = "The ferry was launched in 1998. The ferry carries 450 passengers."


def test_a_supported_leader_is_accepted_at_any_risk():
    result = moot.settle(TASK, ["I believe that it carries 450."] * 3, evidence=EVIDENCE)
    assert (result.consensus.false_consensus_risk, result.decision, result.answer) == ("high", "accept", "450")
    assert (result.reply, result.overruled, result.verdict.verdict) == (
        "I believe that it carries 450.",
        False,
        "pass",
    )


def test_a_lone_dissenter_with_the_evidence_overrules_the_majority():
    result = moot.settle(TASK, by_models(*["540"] * 6, "450"), evidence=EVIDENCE)
    assert result.consensus.decision == "accept"
    assert (result.answer, result.decision, result.overruled) == ("450", "accept", True)
    assert "majority was overruled" in result.reasons[0]


def test_trusting_low_risk_skips_the_evidence():
    result = moot.settle(TASK, by_models(*["540"] * 5), evidence=EVIDENCE, trust_low_risk=True, entailment_model="/no")
    assert (result.answer, result.verdict) == ("540", None)


def test_a_unanimous_panel_that_the_evidence_contradicts_gives_no_answer():
    result = moot.settle(TASK, by_models(*["540"] * 5), evidence=EVIDENCE)
    assert (result.answer, result.decision, result.verdict.verdict) == (None, "escalate", "fail")


def test_silent_evidence_gives_no_answer():
    result = moot.settle("Who built the ferry?", by_models(*["Acme Yards"] * 5), evidence=EVIDENCE)
    assert (result.answer, result.decision) == (None, "verify")


def test_evidence_breaks_a_tie_unless_it_supports_both():
    assert moot.settle(TASK, ["540", "450"], evidence=EVIDENCE).answer == "450"
    both = moot.settle("Who signed the contract?", ["Ann", "Ben"], evidence="Ann and Ben signed the contract.")
    assert (both.answer, both.decision) == (None, "escalate")


def test_a_letter_is_checked_as_its_option():
    assert moot.settle(f"{TASK}\nA. 540\nB. 450", ["A", "A", "B"], evidence=EVIDENCE).answer == "B"


def test_an_explicit_quorum_is_not_waived_by_evidence():
    assert moot.settle(TASK, ["450", ""], evidence=EVIDENCE, quorum=2).answer is None


@pytest.mark.parametrize(
    ("task", "answers", "more", "answer"),
    [
        (TASK, by_models(*["450"] * 5), {}, "450"),
        (TASK, ["450", "450", "540"], {}, None),
        (TASK, by_models(*["450"] * 5), {"evidence": [" "]}, None),
        (TASK, ["", ""], {}, None),
        ("What is 12 * 13?", by_models(*["165"] * 5), {}, None),
        (TASK, by_models(*["450"] * 5), {"criteria": ["cites a source"]}, None),
        (TASK, by_models(*[{"n": 4}] * 5), {"checks": [{"type": "required_fields", "paths": ["unit"]}]}, None),
    ],
)
def test_without_evidence_only_an_accept_that_nothing_stops_gives_an_answer(task, answers, more, answer):
    result = moot.settle(task, answers, entailment_model="/nowhere", **more)
    assert (result.answer, result.decision == "accept") == (answer, answer is not None)
