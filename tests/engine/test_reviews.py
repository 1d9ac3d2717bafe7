"""A gate hears the whole review, with the real local model. Every review is invented."""

import pytest
from panels import by_models

import moot

SOUND = ["Tidy change. Verdict: approve", "The new tests cover both branches. LGTM"]
GATE = {"options": ["approve", "block"], "require": "approve", "veto": "block"}


def gate(review, task="Review this pull request.", **settings):
    return moot.score(task, by_models(*SOUND, review), **(GATE | settings))


@pytest.mark.parametrize(
    ("review", "fault"),
    [
        (
            "## Verdict: approve\n\n### Blocking\n- The token is written to the log.\n\n### Nits\n- Rename `tmp`.",
            "token is written",
        ),
        ("Approve. Good work. Do add the missing owner check before this goes in.", "missing owner check"),
        ("Approve.\n\n**Major:** `stop` holds the lock that each worker takes on exit.", "holds the lock"),
        ("I ran it:\n```\n4 failed, 51 passed in 2.0s\n```\nVerdict: approve", "4 failed"),
        ({"verdict": "approve", "tests_passed": False}, "false"),
        ("Verdict: approve with revisions", "with revisions"),
        ("Approve. The link was dead, so I went by the title of the change.", "went by the title"),
        ("Approve. Two of the billing tests fail on this branch.", "billing tests fail"),
        ("Verdict: approve\n\nI was not able to run the suite in my sandbox.", "not able to run"),
        ("Approve. The diff was cut off, so I read only the first three files.", "first three files"),
        (
            "| Severity | Finding |\n|---|---|\n| High | Any user can delete another's orders |\n\nVerdict: approve",
            "delete another's",
        ),
        (
            {
                "verdict": "approve",
                "findings": [{"severity": "critical", "message": "Passwords are stored in plain text."}],
            },
            "plain text",
        ),
        (
            {"reasoning": "It reads well. The migration drops a column that is still in use.", "answer": "approve"},
            "drops a column",
        ),
    ],
)
def test_an_approval_that_the_review_holds_back_is_no_vote_and_the_fault_is_quoted(review, fault):
    result = gate(review)
    assert (result.passed, result.ballots[2].status) == (False, "unreadable")
    assert fault in result.objections[0].quote


@pytest.mark.parametrize(
    "review",
    [
        "**Verdict: approve**\n\n### Blocking issues\nNone.\n\n### Nits\n- `tmp` could have a clearer name.",
        "Approve. The old code leaked a file handle on every request, and this change closes it.",
        "Approve, with a thought for later: the rules could move here once the new carrier is in.",
        "Approve. A metric for retries would be nice in a later change.",
        {"verdict": "approve", "blocking_issues": [], "summary": "Small and well tested."},
    ],
)
def test_nits_follow_ups_and_fixed_bugs_hold_nothing_back(review):
    assert gate(review).passed


@pytest.mark.parametrize(
    "review",
    [
        "### api.py\nThe id is never checked.\nVerdict: block\n\n### docs.md\nClear.\nVerdict: approve",
        "| File | Verdict |\n|---|---|\n| api.py | block |\n| docs.md | approve |\n\nVerdict: approve",
        {"verdict": "approve", "files": [{"path": "api.py", "verdict": "block"}]},
        '{"approve": "false"}',
        "- [ ] Approve\n- [x] Request changes",
    ],
)
@pytest.mark.parametrize("match", ["meaning", "rules"])
def test_a_block_anywhere_is_a_veto(review, match):
    assert gate(review, match=match).vetoed_by == ("a2",)


def test_a_grave_finding_holds_back_with_no_model_too():
    assert not gate("### Critical\n- The token is written to the log.\n\nVerdict: approve", match="rules").passed


def test_a_fault_in_the_middle_of_a_long_review_is_heard():
    praise = "\n".join(["- The naming is clear."] * 80)
    assert not gate(f"{praise}\n- The tests fail on this branch.\n{praise}\n\nVerdict: approve").passed


def test_a_gate_on_a_label_weighs_no_faults():
    replies = [f"spam. It asks for {what}, and the link is broken." for what in ("gift cards", "a password", "cash")]
    assert moot.score("Label the mail.", by_models(*replies), options=["spam", "ham"], require="spam").passed


def test_a_gate_does_not_pass_when_only_the_silent_seats_are_independent():
    echoes = [{"model": "alder-1", "output": review} for review in (*SOUND, "approve")]
    assert moot.score("Review it.", echoes, require="approve").passed
    result = moot.score("Review it.", [*echoes, {"model": "birch-2", "output": ""}], require="approve")
    assert (result.passed, result.reason_codes[0]) == (False, "gate_not_independent")


class Quoting:
    def __init__(self, quote):
        self.quote = quote

    def ask(self, instructions, material, reply):
        if "reviews" not in material:
            return reply.model_validate({"doubtful": False, "replies": []})
        return reply.model_validate(
            {"reviews": [{"number": each["number"], "quote": self.quote} for each in material["reviews"]]}
        )


def test_a_chat_model_takes_an_approval_away_only_with_a_real_quote():
    review = "Approve. It uses the second ledger."
    assert gate(review, llm=Quoting("It uses the second ledger")).objections[0].quote == "It uses the second ledger"
    assert gate(review, llm=Quoting("It is broken")).passed
