"""Findings and claims, with the real local models. Every reply is invented."""

import random

import pytest
from panels import by_models

import moot

TASK = "Review the change."


def points(*replies, kind="findings", **settings):
    return moot.score(TASK, by_models(*replies), kind=kind, **settings).points


def backers(found):
    return sorted([each.agent_id for each in point.support] for point in found)


@pytest.mark.parametrize(
    "review",
    [
        "Good work.\n\n### High\n- `api/pay.py:41`: the card number is logged.\n\n### Strengths\n- Clear naming.",
        "| # | Severity | File | Line | Finding |\n|---|---|---|---|---|\n"
        "| 1 | Major | api/pay.py | 41 | The card number is logged |",
        "## 1. The card number is logged\n\n**Severity:** high\n\n**File:** `api/pay.py`, line 41\n\n**Fix:** mask it.",
        "1. **[P1] The card number is logged** (`api/pay.py`, line 41).\n   - Mask it first.",
        {
            "summary": "One fault.",
            "issues": [{"path": "api/pay.py", "line": 41, "severity": "HIGH", "body": "The card number is logged."}],
        },
        '```json\n[{"location": "api/pay.py:41", "priority": "high", "message": "The card number is logged."}]\n```',
    ],
)
def test_a_finding_in_any_form(review):
    [point] = points(review, match="rules")
    assert (point.file, point.line, point.severity) == ("api/pay.py", 41, "high")
    assert "card number is logged" in point.support[0].quote


def test_one_fault_in_other_words_is_joined_and_two_on_one_line_are_not():
    found = points(
        "- `db.py:9`: user input is concatenated into the SQL string, which allows injection.",
        "The search is open to SQL injection, since the term is never escaped.",
        "- `db.py:9`: the cursor is never closed.",
        "Looks good to me, with nothing to add.",
    )
    assert [(point.standing, len(point.support), point.against) for point in found] == [
        ("agreed", 2, ()),
        ("lone", 1, ()),
    ]
    assert found[0].confidence > found[1].confidence


def test_echoes_rank_below_independent_backers():
    echo = [{"model": "alder-1", "output": f"- The cache never expires.{end}"} for end in ("", " ", "  ")]
    apart = [{"model": model, "output": "- The key is logged."} for model in ("birch-2", "cedar-3")]
    assert moot.score(TASK, echo + apart, kind="findings", match="rules").value[0] == "The key is logged."


ANSWERS = [
    "The pilot covered 40 shops. Sales rose by 8%. Staff turnover fell.",
    "Forty shops took part in the pilot. Sales grew 8%. Let me know if you would like more detail.",
    "| Topic | Result |\n|---|---|\n| Scope | 40 shops |\n| Sales | Sales fell by 8% |",
]


def test_claims_are_agreed_disputed_or_lone_in_their_authors_exact_words():
    result = moot.score("Summarise the pilot.", by_models(*ANSWERS), kind="claims")
    assert sorted(point.standing for point in result.points) == ["agreed", "disputed", "lone"]
    disputed = next(point for point in result.points if point.against)
    assert (backers([disputed]), disputed.against[0].agent_id, result.decision) == ([["a0", "a1"]], "a2", "escalate")
    for said in (each for point in result.points for each in (*point.support, *point.against)):
        assert said.quote in ANSWERS[int(said.agent_id[1])]


def test_the_order_of_the_seats_changes_no_point():
    answers = by_models(*ANSWERS)
    assert (
        moot.score("Summarise it.", answers, kind="claims").points
        == moot.score("Summarise it.", answers[::-1], kind="claims").points
    )


def test_a_long_text_is_never_accepted_on_agreement():
    facts = [
        "She studied at the academy in the capital and then taught drawing there for twenty years.",
        "Her harbour scenes won a gold medal and were shown in three countries before the war.",
        "In later life she wrote a manual of colour that is still used in schools.",
        "She died at her farm in the hills, and left her house to the town.",
    ]
    texts = [
        " ".join(["Ines Varga was a Hungarian painter of harbours.", *random.Random(n).sample(facts, 4)])
        for n in range(5)
    ]
    for kind in ("auto", "claims"):
        assert moot.score("Who was Ines Varga?", by_models(*texts), kind=kind).decision != "accept"


def test_settle_hands_over_only_what_it_checked():
    evidence = "Refunds are paid within 30 days."
    reply = "Refunds are paid within 30 days. We will also send you a $50 voucher."
    whole = moot.settle("How long do refunds take?", by_models(reply, reply + " "), evidence=evidence)
    by_point = moot.settle("Explain refunds.", by_models(reply, reply + " "), evidence=evidence, kind="claims")
    assert (whole.decision, by_point.decision) == ("accept", "accept")
    assert "voucher" not in whole.reply + by_point.reply + str(by_point.answer)
    assert sorted(point.evidence for point in by_point.points) == ["supported", "unsupported"]


@pytest.mark.parametrize(
    ("reviews", "settings", "passed"),
    [
        (["- High: the key is logged.", "No issues found."], {}, False),
        (["- Minor: the key could be renamed.", "No issues found."], {}, True),
        (["- High: the key is logged.", "No issues found."], {"stop_voices": 2}, True),
        (["- High: the key is logged.", "- Low: the key is logged."], {"stop_voices": 2}, False),
        (["- Any user can read another customer's invoices.", "No issues found."], {}, False),
        (["No issues found.", ""], {}, False),
        (["- cart.py:7 takes prices from the request.", "No issues found."], {}, False),
        (["- A minor upgrade of the parser brings in a remote code execution bug.", "No issues found."], {}, False),
        (["- The key is logged.", "No issues found."], {}, False),
        (["- Typo in the README.", "No issues found."], {}, True),
        (["1. The key is shared\n   Severity: High", "No issues found."], {}, False),
        (["- cart.py\n  - Low: rename x\n  - High: the key is shared", "No issues found."], {}, False),
        (["```\nHIGH cart.py:7 shares the key\n```", "No issues found."], {}, False),
        ([{"findings": [], "summary": "Critical: the key is shared."}, "No issues found."], {}, False),
        (["Verdict: block", "No issues found."], {}, False),
        (["- High: the key is logged.", "- High: the key is logged."], {"stop_voices": 3}, False),
        (["No issues found.", {"findings": [], "not_checked": ["The migration"]}], {}, False),
        (["No issues found.", {"reasoning": "Every caller still gets the same result.", "findings": []}], {}, True),
        (
            ["- Medium: no timeout is set.\n\nVerdict: block", "approve", "approve"],
            {"require": "approve", "veto": "block"},
            False,
        ),
        (["- Nit: the name could be shorter.\n\nVerdict: approve", "approve"], {"require": "approve"}, True),
    ],
)
def test_a_gate_on_findings(reviews, settings, passed):
    result = moot.score(TASK, by_models(*reviews), stop_on="high", **settings)
    assert (result.passed, result.points is None) == (passed, False)


def test_a_profile_ranks_findings_by_their_reviewers_records():
    chance = random.Random(0)

    def fault():
        return f"The {chance.getrandbits(40):x} handler leaks {chance.getrandbits(40):x} {chance.getrandbits(40):x}."

    def past():
        real = [fault(), fault()]
        listed = {"keen": [real[0]], "noisy": [fault(), fault()], "fair": [chance.choice([real[1], fault()])]}
        return {
            "task": TASK,
            "expected": real,
            "answers": [{"agent_id": name, "output": {"findings": own}} for name, own in listed.items()],
        }

    profile = moot.fit([past() for _ in range(60)], kind="findings", match="rules")
    found = moot.score(TASK, past()["answers"], kind="findings", match="rules", profile=profile).points
    assert [point.support[0].agent_id for point in found] == ["keen", "fair", "noisy", "noisy"]
    assert found[0].confidence > found[-1].confidence


def test_an_audit_names_who_raised_each_concern():
    concerns = {"ann": ["Too pricey"], "bo": ["It costs too much", "May ship late"]}
    rows = [{"task": "vendor", "agent": agent, "choice": "a", "concerns": own} for agent, own in concerns.items()]
    assert list(moot.audit(rows).per_task["vendor"].raised_by.values()) == [("ann", "bo"), ("bo",)]


def test_a_finding_holds_neither_its_tag_nor_the_verdict_after_it():
    [point] = points("- high: a.py:1: The key is logged.\nFinal answer: block", match="rules")
    assert (point.text, point.severity) == ("a.py:1: The key is logged.", "high")


@pytest.mark.parametrize("opening", ["**High** `a.py:1`", "HIGH a.py:1", "**High** - a.py:1", "(High) a.py:1"])
def test_a_severity_tag_with_no_colon_is_read_and_not_repeated_in_the_text(opening):
    [point] = points(f"- {opening} The key is logged.", match="rules")
    assert (point.text, point.severity) == ("a.py:1 The key is logged.", "high")


@pytest.mark.parametrize("finding", ["**Optional** `key` is logged.", "Style app.css:3 leaks the key."])
def test_a_severity_word_that_opens_the_sentence_is_no_tag(finding):
    [point] = points(f"- {finding}", match="rules")
    assert (point.text.split()[0], point.severity) == (finding.split()[0].strip("*"), None)


def test_a_record_is_quoted_by_its_title_and_its_detail():
    [point] = points({"findings": [{"title": "No signature check", "detail": "Anyone can post an event."}]})
    assert [each.quote for each in point.support] == ["No signature check", "Anyone can post an event."]


def test_the_same_fault_in_two_files_is_two_findings():
    found = points("- a.py:3 builds SQL from the term.", "- b.py:70 builds SQL from the term.", "I found no issues.")
    assert sorted((point.file, point.standing) for point in found) == [("a.py", "lone"), ("b.py", "lone")]


def test_settle_hands_over_the_side_of_a_dispute_that_the_evidence_is_on():
    answers = by_models("The pass costs $20 a year.", "The pass costs $20 a year.", "The pass costs $35 a year.")
    settled = moot.settle("Describe the pass.", answers, evidence="The pass costs $35 a year.", kind="claims")
    assert settled.answer == ["The pass costs $35 a year."]


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("Refunds are paid within 14 days.", "Refunds are paid within 14 days, but only for season passes."),
        ("There is a night service.", "The company is considering a night service."),
        ("There is a student discount.", "We may introduce a student discount."),
        ("The hotel has a rooftop pool.", "A rooftop pool is planned."),
        ("Refunds are paid within 14 days for all tickets.", "Refunds are paid within 14 days."),
    ],
)
def test_a_claim_that_says_more_than_its_evidence_is_not_handed_over(claim, evidence):
    assert moot.settle("Describe it.", by_models(claim, claim), evidence=evidence, kind="claims").answer is None
