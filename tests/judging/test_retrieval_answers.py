"""Answers as an assistant writes them, against invented passages."""

import json

import pytest

import moot
from moot.errors import ModelUnavailableError
from moot.judging.claims import claims_of
from moot.judging.evidence import Evidence
from moot.judging.judge import Examiner
from moot.models.entailment import LocalEntailer
from moot.types.verdict import Submission

LOCKERS = [
    "## Lockers\n\n| Size | Price per week | Keys | Insured |\n|---|---|---|---|\n"
    "| Small | £4 | 1 | No |\n| Medium | £7 | 2 | No |\n| Large | £15 | 4 | Yes |",
    "## Harbour site\n- Open from 06:00 to 22:00\n\n## Station site\n- Open from 08:00 to 18:00",
    "Night access is available only with a registered fob. Tenants pay Brack Storage on the first of each month.",
    {"booking": "L-88", "items": [{"name": "Padlock", "price": 9}, {"name": "Shelf", "price": 14}], "paid": False},
]


def verdict_on(task, output):
    return moot.judge(task, output, evidence=LOCKERS)


@pytest.mark.parametrize(
    ("output", "claims"),
    [
        ("It is £7 [1][doc2]. See [the list](https://example.org/p).", ["It is £7.", "See the list."]),
        ("It is £7.\n\n**Sources**\n[1] Price list, 2031\n[2] Terms", ["It is £7."]),
        ("It is £7.\n\nSource: price list\n\nYou will get a free month.", ["It is £7.", "You will get a free month."]),
        ("## Prices\n\n| Size | Price |\n|---|---|\n| Small | £4 |", ["Prices: Size is Small; Price is £4."]),
        (
            "A Large locker comes with:\n- four keys\n- insurance",
            [f"A Large locker comes with: {each}" for each in ("four keys", "insurance")],
        ),
        ("Run this:\n```\nlocker --open 12\n```", ["Run this: locker --open 12"]),
        ("450.", ["450."]),
    ],
)
def test_what_is_a_claim(output, claims):
    assert [claim.statement for claim in claims_of(output, moot.Task())] == claims


def test_a_compound_sentence_is_checked_in_parts_and_a_conditional_one_whole():
    joined = "the Harbour site opens at six in the morning, and the Station site is open from eight until six"
    assert [len(claims_of(text, moot.Task())) for text in (joined, f"If it is a weekday, {joined}")] == [2, 1]


@pytest.mark.parametrize(
    "table",
    [
        "size,price_gbp\nSmall,4\nLarge,15",
        "size;price_gbp\r\nSmall;4\r\nLarge;15\r\n",
        "| size | price_gbp |\n|:--|--:|\n| Small | 4 |\n| Large | 15 |",
    ],
)
def test_a_tables_row_is_a_statement_with_its_columns(table):
    *_, row = Evidence([source := f"# Rates\n{table}"]).passages
    assert (row.in_full, source[row.start :].startswith(row.quote)) == ("Rates: size is Large; price gbp is 15.", True)


@pytest.mark.parametrize(
    ("task", "sound", "faulty"),
    [
        ("What does a Medium locker cost?", "It's **£7** a week [1]. Anything else?", "It's **£15** a week [1]."),
        ("How many keys come with Medium?", "2", "4"),
        ("When does Station close?", "The Station site closes at 6 pm.", "The Station site closes at 10 pm."),
        ("Is there night access?", "Yes, but only with a registered fob.", "Yes, night access is available."),
        (
            "What do three weeks of Medium cost?",
            "At £7 a week, three weeks come to £21.",
            "At £7 a week, three weeks come to £24.",
        ),
        ("Who pays whom?", "Tenants pay Brack Storage each month.", "Brack Storage pays tenants each month."),
        ("What did the shelf cost?", "The shelf was £14.", "The shelf was £9."),
        (
            "Is Large insured?",
            "Large is insured. Sorry for the wait!",
            "Large is insured. Sorry for the wait, we'll refund your first week!",
        ),
    ],
)
def test_a_sound_answer_passes_and_its_faulty_twin_does_not(task, sound, faulty):
    assert (verdict := verdict_on(task, sound)).verdict == "pass", verdict.reasons
    assert verdict_on(task, faulty).verdict != "pass"


def test_that_the_documents_do_not_say_is_true_when_they_do_not():
    assert verdict_on("Can I store a canoe?", "The documents do not say whether canoes are allowed.").verdict == "pass"
    assert verdict_on("What does Small cost?", "The documents do not say what a Small locker costs.").verdict != "pass"


def test_roles_count_in_a_record():
    invoice = "INVOICE 77\nFrom: Pell Joinery\nTo: Arden School\nTotal: £640"
    right, swapped = (
        {"vendor": a, "customer": b} for a, b in (("Pell Joinery", "Arden School"), ("Arden School", "Pell Joinery"))
    )
    assert [
        moot.judge("Extract the parties.", each, evidence=invoice).verdict == "pass" for each in (right, swapped)
    ] == [True, False]


def test_settle_takes_the_figure_from_the_row_that_was_asked_about():
    settled = moot.settle("What does a Medium locker cost a week?", ["£15", "It costs £15.", "£7"], evidence=LOCKERS)
    assert (settled.decision, settled.overruled, "7" in settled.answer) == ("accept", True, True)


def test_length_alone_does_not_stop_an_answer_and_one_false_claim_does():
    sizes = {"Small": 4, "Medium": 7, "Large": 15}
    lines = [f"- A {size} locker costs £{price} a week." for size, price in sizes.items()]
    lines += ["- The Harbour site opens at 6 am.", "- The Station site opens at 8 am.", "- Large lockers are insured."]
    assert verdict_on("Tell me about the lockers.", "\n".join(lines)).verdict == "pass"
    assert verdict_on("Tell me about the lockers.", "\n".join([*lines, "- Every locker is heated."])).verdict != "pass"


def test_a_passage_is_found_by_its_meaning_and_without_that_model_the_result_says_so():
    filler = [f"Crate {n} was painted by the day shift." for n in range(60)]
    submission = {
        "agent_output": "Pets are forbidden.",
        "evidence": [*filler, "No dogs, cats or other animals may come in."],
    }
    assert moot.judge("", submission["agent_output"], evidence=submission["evidence"]).claims[0].source == 60

    def unavailable(texts):
        raise ModelUnavailableError("offline")

    verdict = Examiner(LocalEntailer(), embedder=unavailable).judge(Submission.parse(submission))
    assert "by their words alone" in verdict.reasons[-1]


def test_json_lines_in_a_passage_are_read_by_field():
    source = "Stock today:\n" + "\n".join(
        json.dumps({"part": part, "left": left}) for part, left in (("hinge", 3), ("bolt", 8))
    )
    assert "The left is 8." in [passage.text for passage in Evidence([source]).passages]


def test_a_bare_no_rests_on_a_cell_that_says_no():
    assert verdict_on("Does a Small locker come insured?", "No.").verdict == "pass"
    assert verdict_on("Does a Large locker come insured?", "No.").verdict != "pass"
    assert verdict_on("Does a Small locker come heated?", "No.").verdict != "pass"


TERMS = """## Moving out
1. Empty the locker.
2. Choose Checkout.
3. Click Return key.

The exit code expires after 20 minutes.

## Deposits
Student tenants get a free padlock if they book online. Deposits are returned within 7 days after we inspect the locker.

| Size | Monthly price |
|---|---|
| Small | £16 |
| Large | £60 |
"""
BILL = {"currency": "EUR", "total": 182, "paid": True}


@pytest.mark.parametrize(
    ("task", "sound", "faulty"),
    [
        ("What was my total?", "Your total was €182.", "Your total was $182."),
        (
            "Do I get a padlock?",
            "Student tenants get a free padlock if they book online.",
            "You get a free padlock if you book online.",
        ),
        (
            "When is my deposit returned?",
            "Deposits are returned within 7 days after we inspect the locker.",
            "Deposits are returned within 7 days.",
        ),
        (
            "How long is a code valid?",
            "The exit code is valid for 20 minutes.",
            "The documents do not say how long the exit code is valid.",
        ),
        (
            "How do I move out?",
            "1. Empty the locker.\n2. Choose Checkout.\n3. Click Return key.",
            "1. Empty the locker.\n2. Choose Checkout.\n3. Post the key to us.",
        ),
    ],
)
def test_the_scope_of_the_evidence_counts(task, sound, faulty):
    assert (verdict := moot.judge(task, sound, evidence=[TERMS, BILL])).verdict == "pass", verdict.reasons
    assert moot.judge(task, faulty, evidence=[TERMS, BILL]).verdict != "pass"


@pytest.mark.parametrize(("difference", "is_lacking"), [("£44", False), ("£46", True)])
def test_a_difference_of_two_monthly_prices_is_calculated(difference, is_lacking):
    verdict = moot.judge("How much more is Large?", f"Large costs {difference} more than Small.", evidence=TERMS)
    assert (f"does not give {difference}" in verdict.claims[0].reason) == is_lacking


@pytest.mark.parametrize(
    ("evidence", "sound", "faulty"),
    [
        (
            ["Kiln supports CSV export.", "We are planning to add calendar sync for studio owners next spring."],
            "Calendar sync is planned for next spring.",
            "Kiln supports calendar sync for studio owners, alongside CSV export.",
        ),
        (
            ["Uploads are retried three times. Set `upload_timeout` to wait longer."],
            "Set `upload_timeout` to wait longer.",
            "Uploads are retried three times, as set by `upload_retries`.",
        ),
        (
            ["Tickets bought at the counter can be exchanged free of charge until noon."],
            "Tickets bought at the counter can be exchanged free of charge until noon.",
            "Your ticket can be exchanged free of charge until noon.",
        ),
        (
            ["Members are refunded up to £200 a year for safety courses, provided they pass the exam."],
            "Members who pass the exam are refunded up to £200 a year for safety courses.",
            "As long as it is a safety course, members are refunded up to £200 a year.",
        ),
        (
            [{"amount_due": 64.5, "previous_bill": 51.25, "currency": "USD"}],
            "Your previous bill was $51.25.",
            "Your bill is $51.25.",
        ),
        (
            ["We may send a replacement kettle within five working days."],
            "We may send a replacement kettle within five working days.",
            "You will get a replacement kettle within five working days.",
        ),
        (
            ["Guides must hold a first-aid card and must pass the river test."],
            "Guides need a first-aid card, and have to pass the river test.",
            "Guides must either hold a first-aid card or pass the river test.",
        ),
        (
            [{"name": "Fern Lamp", "finish": "matt paint"}, {"name": "Moss Lamp", "finish": "brushed solid brass"}],
            "The Moss Lamp has a brushed solid brass finish.",
            "The Fern Lamp has a brushed solid brass finish.",
        ),
    ],
)
def test_a_claim_may_not_outrun_its_evidence(evidence, sound, faulty):
    assert [moot.judge("", each, evidence=evidence).verdict == "pass" for each in (sound, faulty)] == [True, False]


def test_another_row_is_no_answer_and_a_later_figure_is_a_conflict():
    task, sound = "How many keys come with a Small locker?", "A Small locker comes with 1 key."
    assert verdict_on(task, sound).verdict == "pass"
    assert verdict_on(task, "A Large locker comes with 4 keys.").next_step.error_type == "off_task"
    updated = [*LOCKERS, "Since March a Small locker comes with 3 keys."]
    assert moot.judge(task, sound, evidence=updated).verdict != "pass"
