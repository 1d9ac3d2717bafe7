"""A worked calculation votes with its result, never with a step. All replies here are invented."""

import random
from fractions import Fraction

import pytest
from panels import ballot, by_models

import moot
from moot.kinds.values.working.derivation import derive
from moot.text.figures import amount_value

LICENCES = "What is the total cost of 3 licences at $120 and a $50 setup fee?"
BILL = "| Item | Cost |\n|---|---|\n| Licences | $360 |\n| Setup | $50 |\n| **Total** | **$410** |"
STORAGE = "How much storage do we need for 30 days of logs at 12 GB a day with 3 replicas?"


@pytest.mark.parametrize(
    ("task", "reply", "value"),
    [
        (LICENCES, "The licences cost $360. The setup fee brings it up to $410.", "410 USD"),
        (LICENCES, "You pay $410. The licences alone cost $360.", "410 USD"),
        (LICENCES, "- Licences: $360\n- Setup: $50\n- Total: $410", "410 USD"),
        (LICENCES, "3 × $120 = $360, plus $50 is $410. With a fourth licence it would be $530.", "410 USD"),
        (LICENCES, "The licences cost $360, so the total is $400. Wait, no, it's $410.", "410 USD"),
        (LICENCES, f"{BILL}\n\nThat is about $137 a licence.", "410 USD"),
        (LICENCES, "3 × $120 + $50 = $410", "410 USD"),
        ("A 162 L tank is 25% full. How much is in it?", "162 L × 25% = 40.5 L", "40.5 L"),
        (STORAGE, "12 GB × 30 × 3 = 1,080 GB", "1080 GB"),
        (STORAGE, "One copy takes 360 GB. With three replicas that becomes 1,080 GB.", "1080 GB"),
        (STORAGE, "You need 1,080 GB, since one copy takes 360 GB.", "1080 GB"),
        ("How many seconds are in a week?", "A day has 86,400 seconds. Seven of them make 604,800.", "604800"),
    ],
)
def test_the_result_is_read_in_either_order(task, reply, value):
    assert ballot(task, reply).value == value


def test_letters_in_an_equation_that_was_asked_for_are_no_units():
    result = moot.score("Write the equation for m.", by_models("2 m + 3 = 7", "3 m + 1 = 7"))
    assert len(result.clusters) == 2


def test_two_guesses_at_a_result_are_neither():
    reply = "The licences cost $360. So the total is $410 or $420."
    assert ballot(LICENCES, reply, kind="quantity").status == "unreadable"


def test_replies_that_all_open_with_one_step_vote_with_their_result():
    task = "How many servers do we need for 9,000 requests a second if each handles 750, with 2 spares?"
    outputs = [
        "You need 12 servers to carry the load. Add the spares and it's 14.",
        "The load needs 12 servers. With the spares, 14.",
        "12 servers cover the traffic. Two more for redundancy makes 14.",
        "It takes 12 servers to handle that rate, so 14 in all.",
    ]
    assert moot.score(task, by_models(*outputs)).value == "14"


def test_a_result_that_its_voters_work_on_from_is_not_accepted():
    task = "A van carries 18 crates on each of 12 trips, and a crate weighs 25 kg. How many crates does it move?"
    outputs = [
        "It moves 216 crates. They weigh 5,400 kg.",
        "The van moves 216 crates, which weigh 5,400 kg.",
        "216 crates. Their weight is 5,400 kg.",
        "That is 216 crates, weighing 5,400 kg.",
    ]
    unclear = moot.score(task, by_models(*outputs))
    assert (unclear.value, unclear.decision) == ("216", "verify")
    assert "5,400 kg" in unclear.reasons[0]
    plain = moot.score(task, by_models(*outputs[:2], "216", "Answer: 216"))
    assert plain.decision == "accept"


def test_the_lines_of_a_bill_are_no_list():
    task = "Day power is £0.28 a unit and night power £0.12. We use 210 by day and 150 at night. What is the bill?"
    outputs = ["- Day: £58.80\n- Night: £18.00\n- Bill: £76.80", "1. Day: £58.80\n2. Night: £18\n3. Total: £76.80"]
    assert moot.score(task, by_models(*outputs)).value == "76.8 GBP"


def test_the_thousands_of_an_unknown_currency_are_not_a_figure():
    assert ballot("How much did she earn?", "She earned R19,400 in May.").value != "400"


def test_a_result_rests_on_all_that_its_steps_do():
    draw = random.Random(0)
    for _ in range(50):
        count, price, fee = draw.randint(3, 9), draw.randint(1001, 1999), draw.randint(101, 199)
        given = [amount_value(Fraction(size), str(size)) for size in (count, price, fee)]
        step, result = float(count * price), float(count * price + fee)
        derived = derive(draw.sample([step, result], 2), given)
        assert (derived[step].basis, derived[result].basis) == ({0, 1}, {0, 1, 2})


def test_a_pick_is_not_read_as_the_figures_behind_it():
    task = "Basic is $30 a month plus $50 setup. Pro is $35 a month. Name the cheaper plan over a year."
    outputs = ["Basic is cheaper at $410, against $420.", "Pro is cheaper at $410, against $420."]
    result = moot.score(task, by_models(*outputs))
    assert (result.kind, len(result.clusters)) == ("text", 2)


@pytest.mark.parametrize(
    "reply", ["59. The cloud holds back five.", "**59.** The textbook answer is 62, but the cloud holds back more."]
)
def test_an_opening_figure_is_the_answer_and_numbers_no_list(reply):
    assert ballot("How many usable addresses are in this subnet?", reply).value == "59"


def test_a_query_in_the_task_asks_for_no_ranking():
    task = "The query is WHERE shop = ? ORDER BY day. Which index should I add?"
    assert moot.score(task, by_models("Index (shop, day).", "Add one on (shop, day).")).kind == "text"
