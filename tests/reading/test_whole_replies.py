"""A reply's answer is its main position, wherever it stands."""

import pytest
from panels import ballot, by_models, groups

import moot


@pytest.mark.parametrize(
    ("task", "reply", "value"),
    [
        ("How many should we order?", "10 would cover it, but I'd order 12 to be safe.", "12"),
        ("Is it safe to run this?", "Yes, it looks fine.\n\nWait, it drops the table. Do not run this.", "no"),
        ("Is it safe to run?", "Yes, I have looked at it. It is not safe.", "no"),
        ("In what year did it open?", "## 1989\n\nCrowds came that night. Work on the annex began in 1990.", "1989"),
        ("How much does it use?", "Over the month, that adds up to 180 kWh.", "180 kWh"),
        ("Is it vegan?", "Yes, it looks so... oh, hang on. Let me correct that: it is not vegan.", "no"),
        ("When is it due? Answer as MM/DD/YYYY.", "03/04/2027", "2027-03-04"),
        ("When is it due? Answer as DD/MM/YYYY.", "03/04/2027", "2027-04-03"),
        ("What is the chance of that?", "The probability is 5 in 36.", "5/36"),
        ("The lease says 'on 60 days' notice'. How much notice is needed?", "You need 60 days.", "60 days"),
        ("How many posts does 100 m of fence need?", "Twenty-one. Place the first at 0 m, then one every 5 m.", "21"),
        ("What is the final price of an $80 coat?", "It is $20 off with $8 tax, so $80 - $20 + $8 = $68.", "68 USD"),
        (
            "What date is 45 days after March 20, 2025?",
            "March 20 + 11 days = March 31. Another 30 days reaches April 30, leaving 4.\n\nThe date is May 4, 2025.",
            "2025-05-04",
        ),
        ("Which code is for too many requests? A. 408 B. 429", "It's 429. By contrast, 408 is Request Timeout.", "B"),
        (
            "Who won the Oslo open in 2024?",
            "I don't have information on that tournament. The official website will have all the results.",
            None,
        ),
        ("Was Portugal in the war?", "It was, on the Allied side. It was not formally at war until 1916.", "yes"),
        ("A chair costs £186 with 20% VAT. What is the price without?", "It costs 155 pounds.", "155 GBP"),
        ("Which song closes the album?", "Let it be", "Let it be"),
        ("Pick one.\nA. Tin\nB. Neon\nC. Lead", "It is not A, since tin is soft. The answer is C.", "C"),
        ("Compare them. Say [[A>>B]], [[A>B]], [[A=B]], [[B>A]] or [[B>>A]].", "My verdict: [[B>>A]]", "B>A"),
    ],
)
def test_the_answer_is_the_last_word_of_its_author(task, reply, value):
    assert ballot(task, reply).value == value


@pytest.mark.parametrize(
    ("task", "reply", "mentioned"),
    [
        (
            "Should we use PostgreSQL, MongoDB or Redis?",
            "Postgres is the natural fit here. MongoDB does have transactions, but you would rebuild the joins.",
            "MongoDB",
        ),
        ("Should I learn Python, JavaScript or Go?", "Go with JS. Nearly every web job asks for it.", "Go"),
        (
            "What is the chance? A) 1/4 B) 1/3 C) 1/2",
            "We divide the chance of two heads (1/4) by that of at least one (3/4), giving one third.",
            "A",
        ),
    ],
)
def test_an_option_that_is_mentioned_in_passing_gets_no_vote(task, reply, mentioned):
    assert ballot(task, reply).value != mentioned


@pytest.mark.parametrize(
    "replies",
    [
        ["Revenue surged 5%.", "Revenue plunged 5%."],
        ["It costs $40 a month.", "It costs $40 a year."],
        ["The buyer pays the seller $900.", "The seller pays the buyer $900."],
        ["It is $480 including VAT.", "It is $480 excluding VAT."],
    ],
)
def test_a_figure_keeps_its_direction_period_payer_and_basis(replies):
    assert groups(moot.score("How much is it?", by_models(*replies))) == [[0], [1]]


def test_one_position_with_different_reasons_is_one_cluster():
    replies = [
        "**Buy it.**\n\nTax rules change every year, and a vendor keeps up with them.",
        "I'd strongly recommend buying rather than building. Your one developer has better things to do.",
        "## Recommendation\n\nUse an off-the-shelf product.\n\n## Why\n- It is cheaper\n- It is audited",
        "**Build it.**\n\nNo vendor handles your shift patterns.",
    ]
    assert groups(moot.score("Should we build our own payroll or buy one?", by_models(*replies))) == [[0, 1, 2], [3]]


def test_a_shared_platitude_does_not_join_different_causes():
    causes = ["The pool ran out of connections.", "The gateway's certificate had expired."]
    replies = [f"{cause}\n\n**Conclusion:** It was avoidable." for cause in causes]
    assert groups(moot.score("What was the root cause of the outage?", by_models(*replies))) == [[0], [1]]


def test_a_key_that_holds_the_word_source_is_data():
    replies = [{"decision": "delete", "resource": name} for name in ("db-1", "db-2", "db-3")]
    assert groups(moot.score("What should go?", by_models(*replies))) == [[0], [1], [2]]


def test_typed_answers_load_no_model():
    answers = by_models("Answer: 12", "\\boxed{12}", "It comes to 12.", "13")
    assert moot.score("How many?", answers, entailment_model="/no/such/model").value == "12"


@pytest.mark.parametrize("match", ["rules", "exact", "overlap"])
def test_a_null_answer_in_broken_json_crashes_no_match(match):
    reply = '{"reasoning": "\\sqrt is hard", "answer": null}'
    assert len(moot.score("How many?", [reply, "4"], match=match).ballots) == 2
