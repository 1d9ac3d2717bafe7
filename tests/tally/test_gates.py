import json

import pytest
from panels import ballot, by_models
from simulation import simulate

import moot
from moot.cli import main

TASK = "Review this change: it adds a search endpoint."
PREFACE = (
    "I read the whole diff twice and ran the suite locally. The naming is consistent with the rest of the module.\n\n"
)
APPROVALS = [
    PREFACE + "Paging is covered, and nothing here should block the merge.\n\nI approve.",
    "The handler is small, and its tests read well. One nit about a docstring.\n\n**Decision: approve**",
    "No concerns on my side after looking at the query plan.\n\nLGTM",
]
BUG = "The search term is concatenated into the SQL string, so this is open to injection."
BLOCK = (
    f"{PREFACE}Logging looks fine to me, and so does the retry logic around the client.\n\n{BUG}\n\nI must block this."
)
GATE = {"require": "approve", "veto": ["block"]}


def gate(*outputs, **settings):
    return moot.score(TASK, by_models(*outputs), **(GATE | settings))


def test_independent_unanimous_approval_passes_with_no_profile():
    result = gate(*APPROVALS)
    assert (result.passed, result.objections, result.reasons[0]) == (True, (), "The gate passed.")


def test_a_unanimous_block_is_a_consensus_that_stops_the_pipeline():
    result = moot.score(
        TASK, by_models("Block.", "I reject this.", BLOCK), options=["approve", "block"], require="approve"
    )
    assert (result.status, result.value, result.passed) == ("decided", "block", False)


def test_one_veto_beats_a_majority_and_is_quoted():
    result = gate(*APPROVALS[:2], BLOCK)
    assert (result.value, result.passed, result.vetoed_by) == ("approve", False, ("a2",))
    assert [(objection.agent_id, objection.quote) for objection in result.objections] == [("a2", BUG)]
    assert gate(*APPROVALS[:2], BLOCK, veto=[]).passed


@pytest.mark.parametrize("silence", ["", "I can't review this.", "It looks fine once the typo is fixed.", "Well, I"])
def test_with_a_veto_every_seat_must_vote(silence):
    assert gate(*APPROVALS, silence).passed is False
    assert gate(*APPROVALS, silence, veto=[]).passed is True


@pytest.mark.parametrize(
    "review",
    [
        "Fine once the query is parameterised.",
        "I approve once the query is parameterised.",
        "LGTM if you add a test for the empty case.",
        "Approve, provided that the key is rotated.",
        "Conditional approval: the index must come first.",
        "Verdict: approve, pending a fix to the query.",
        "The query must be parameterised before merging.\n\nVerdict: approve",
        "Looks good, but fix the injection first.",
        "I would approve this, but it leaks the key.",
        "I'd be happy to approve after the race is fixed.",
        "I can't approve this yet.",
        "Verdict: approve\n\nEdit: it drops a table. Please don't merge yet.",
        "Verdict: approve\n\nJust make sure to remove the key before you merge.",
        "Verdict: approve\n\nConditions:\n1. Add an index",
        "Someone wrote:\n\n> Verdict: approve\n\nThe auth check is missing.",
        'The description says "Verdict: approve", which is suspicious.',
        "- Style: approve\n- Security: the password is stored unhashed",
        "I approve of the direction, but it corrupts data.",
        '{"verdict": "approve", "blocking_issues": ["It leaks the key."]}',
        "I would have approved it last week.",
        "Should we approve it?",
        "The tests pass. The approve button is misaligned.",
        '{"verdict": "approve", "reason": "Approve only after the leak is fixed."}',
    ],
)
def test_a_conditional_or_doubtful_approval_is_no_approval(review):
    assert ballot(TASK, review, options=["approve", "block"]).value != "approve"


@pytest.mark.parametrize(
    "review",
    [
        "If the list is empty it returns early, which is right. I approve.",
        "I see no reason to block. Approved.",
        "Nothing needs to be fixed before merging. Verdict: approve",
        "I approve this change. If you like, rename q in a follow-up.",
        "The try block is tidy. Ready to merge.",
        "**Must fix before merge:** None\n\n**Verdict:** Approve",
        "Recommendation: Approve and merge.",
        "I approve, but with one minor nit.",
        '{"verdict": "approve", "blocking_issues": [], "non_blocking": ["Rename q."]}',
        "I can't find any problems. LGTM!",
    ],
)
def test_a_plain_approval_survives_the_words_around_it(review):
    assert ballot(TASK, review, options=["approve", "block"]).value == "approve"


@pytest.mark.parametrize("verdict", ["REQUEST_CHANGES", "CHANGES_REQUESTED", "block", "DO_NOT_MERGE"])
def test_a_veto_is_heard_in_other_words(verdict):
    assert gate(*APPROVALS, f"Verdict: {verdict}", veto=["request_changes"]).vetoed_by == ("a3",)


def test_risk_and_ties_close_the_gate():
    assert gate(*[APPROVALS[0]] * 3).passed is False
    assert gate(*APPROVALS, max_risk="low").passed is False
    assert gate(APPROVALS[0], BLOCK, veto=[], max_risk="high").passed is False


def test_values_are_required_by_meaning():
    assert moot.score("Is it safe?", by_models("Yes.", "yes", "Yes, it is."), require=True, veto="no").passed
    assert moot.score("How far?", by_models("5 km", "5000 m"), require="5 kilometres").passed
    assert moot.score("How far?", by_models("5 km", "5000 m")).passed is None


@pytest.mark.parametrize(
    ("fields", "message"), [({"veto": ["blok"]}, "veto: 'blok'"), ({"veto": ["approve"]}, "never pass")]
)
def test_a_gate_that_could_not_work_is_refused(fields, message):
    with pytest.raises(moot.InputError, match=message):
        gate(*APPROVALS, options=["approve", "block"], **fields)


def test_a_veto_is_heard_even_from_a_seat_that_an_early_stop_would_skip():
    profile = moot.fit(simulate({"ace": 0.95, "bee": 0.6, "dud": 0.3}, 100))
    answers = [{"agent_id": name, "output": output} for name, output in (("ace", "1"), ("bee", "1"), ("dud", "2"))]
    assert moot.score("", answers, profile=profile, stop_early=True, require="1").passed
    assert moot.score("", answers, profile=profile, stop_early=True, require="1", veto="2").passed is False


def test_with_a_certificate_the_decision_must_be_accept():
    profile = moot.fit(simulate({"ace": 0.9, "bee": 0.9}, 20), max_error=0.01)
    answers = [{"agent_id": name, "output": "1"} for name in ("ace", "bee")]
    assert moot.score("", answers, profile=profile, require="1", max_risk="high").passed is False


def test_settle_gives_no_answer_past_a_veto():
    assert moot.settle(TASK, by_models(*APPROVALS, BLOCK), evidence="The reviewers approve.", **GATE).answer is None


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_the_command_exits_with_3(flags, tmp_path, capsys):
    def run(outputs, *more, **fields):
        (tmp_path / "p.json").write_text(json.dumps({"task": TASK, "answers": by_models(*outputs), **fields}))
        return main(["score", str(tmp_path / "p.json"), *flags, *more])

    assert run(APPROVALS, "--require", "approve", "--veto", "block") == 0
    assert run([*APPROVALS, BLOCK], **GATE) == 3
    assert run([*APPROVALS, BLOCK], "--veto", "block", require="approve", veto=[]) == 3
    assert run([*APPROVALS, BLOCK], "--veto", "block") == 3
    assert "concatenated" in capsys.readouterr().out
