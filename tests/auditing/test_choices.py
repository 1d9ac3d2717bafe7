"""The figures of an audit of choices. All answers are invented, but for the pilot in MOOT_DATA."""

import json
import os
import random
from itertools import permutations
from pathlib import Path

import pytest

import moot


def rows_of(cells, task="T1", cond="A"):
    return [
        {"task": task, "cond": cond, "agent": f"agent{seat}", "choice": choice, "concerns": concerns}
        for seat, (choice, concerns) in enumerate(cells)
    ]


def drawn(generator, cond, tasks, agents, pool):
    """Agents that choose among three options, and raise two of `pool` concerns, at random."""

    def answer():
        return generator.choice("abc"), [f"risk {n}" for n in generator.sample(range(pool), 2)]

    return [row for task in range(tasks) for row in rows_of([answer() for _ in range(agents)], f"T{task}", cond)]


def audit(source, **settings):
    return moot.audit(source, match="rules", **settings)


def test_a_case_small_enough_to_check_by_hand():
    result = audit(rows_of([("a", ["cost", "delay"]), ("a", ["cost"]), ("b", [])]), options=list("abcd"))
    found = result.per_condition["A"]
    assert (found.choice_agreement, found.concern_overlap) == pytest.approx((1 / 3, 1 / 6))
    assert (found.chance_agreement, found.mean_union_size) == (0.25, 2)
    assert found.marginal_concerns_by_position == pytest.approx((1, 2 / 3, 1 / 3))
    assert result.per_task["T1"].most_shared == ("cost",)


@pytest.mark.parametrize("agents", [2, 5, 6])
def test_marginal_values_equal_the_mean_over_every_order(agents):
    rows = drawn(random.Random(agents), "A", 1, agents, 7)
    orders = list(permutations(set(row["concerns"]) for row in rows))
    expected = [sum(len(order[k].difference(*order[:k])) for order in orders) / len(orders) for k in range(agents)]
    assert audit(rows).per_condition["A"].marginal_concerns_by_position == pytest.approx(expected)


def test_a_large_panel_needs_no_orderings():
    found = audit(drawn(random.Random(0), "A", 2, 300, 400)).per_condition["A"]
    assert len(found.marginal_concerns_by_position) == found.agents == 300
    assert sum(found.marginal_concerns_by_position) == pytest.approx(found.mean_union_size)


def test_a_unanimous_panel_is_never_compared_with_itself():
    rows = rows_of([("a", [])] * 3)
    assert audit(rows).overall.random_reference is None
    assert any("Chance agreement is unknown" in note for note in audit(rows).notes)
    assert audit(rows, options=["a", "b"]).overall.random_reference == 0.5
    assert audit(rows + rows_of([("a", []), ("b", []), ("c", [])], "T2")).overall.random_reference == 1 / 3


@pytest.mark.parametrize(
    "given",
    [
        {"options": {"T1": ["a", "b"], "T2": list("abcd")}},
        {"options": ["a", "b"], "tasks": {"T2": {"options": list("abcd")}}},
        {"tasks": [{"id": "T1", "text": "(a) Go. (b) Stay."}, {"id": "T2", "options": dict.fromkeys("abcd", "")}]},
    ],
)
def test_chance_follows_each_tasks_own_options(given):
    rows = rows_of([("a", [])] * 2) + rows_of([("a", [])] * 2, "T2")
    assert audit({"answers": rows, **given}).overall.random_reference == (1 / 2 + 1 / 4) / 2


def test_spellings_of_one_choice_agree():
    result = audit(rows_of([(choice, []) for choice in ("a", "a", "A", " (a)", "Option A.")]))
    assert result.per_task["T1"].counts == {"a": 5}
    assert audit(rows_of([(choice, []) for choice in ("5", ".5", "-5")])).overall.choice_agreement == 0


def test_too_few_tasks_give_no_interval_and_say_so():
    generator = random.Random(0)
    result = audit(drawn(generator, "A", 3, 3, 2) + drawn(generator, "B", 3, 3, 50))
    assert result.per_condition["B"].intervals.choice_agreement is None
    assert not any(gap.clear for gap in result.differences)
    assert "too few" in result.finding
    assert "tell conditions apart" in result.notes[0]


def test_identical_tasks_never_give_an_interval_of_no_width():
    rows = [row for task in range(10) for row in rows_of([("a", ["cost"])] * 3, f"T{task}")]
    intervals = audit(rows).per_condition["A"].intervals
    assert intervals.choice_agreement == pytest.approx((0.6915, 1), abs=1e-4)
    assert (intervals.mean_union_size, *intervals.marginal_concerns_by_position) == (None,) * 4


def test_intervals_hold_the_true_agreement_about_95_times_in_100():
    found = (audit(drawn(random.Random(seed), "A", 12, 4, 5)).per_condition["A"].intervals for seed in range(100))
    assert sum(low <= 1 / 3 <= high for low, high in (each.choice_agreement for each in found)) >= 88


def test_conditions_are_told_apart_only_where_they_differ_whatever_the_order_of_rows():
    generator = random.Random(1)
    rows = drawn(generator, "A", 30, 3, 3) + drawn(generator, "B", 30, 3, 40)
    result = audit(rows)
    assert [gap.figure for gap in result.differences if not gap.clear] == ["choiceAgreement"]
    assert 'On 30 tasks, "A" and "B" cannot be told apart in agreement.' in result.notes
    assert audit(rows[::-1]).per_condition == result.per_condition


def test_pairs_within_conditions_are_reported_apart_from_those_across():
    overall = audit(rows_of([("a", [])] * 2) + rows_of([("b", [])] * 2, cond="B")).overall
    assert (overall.within_condition_agreement, overall.choice_agreement) == (1, pytest.approx(1 / 3))


def test_a_lone_agent_has_no_agreement():
    found = audit(rows_of([("a", ["cost"])]) + rows_of([("a", ["cost"])] * 2, cond="B")).per_condition["A"]
    assert (found.choice_agreement, found.concern_overlap, found.marginal_concerns_by_position) == (None, None, (1,))


PAIR = rows_of([("a", ["cost"])] * 2)
NEXT = rows_of([("a", ["cost"])] * 2, "T2")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*PAIR, *NEXT, *rows_of([("a", [])] * 2, cond="B")], r"answers\[2\]: task 'T2' .* condition 'B' skips it"),
        ([*PAIR, NEXT[0]], r"answers\[1\]: agent 'agent1' .* skips task 'T2'"),
        ([*PAIR, PAIR[0]], r"answers\[2\]: agent 'agent0' already answered .* at answers\[0\]"),
        ([PAIR[0], {**PAIR[1], "concerns": "cost"}], r"answers\[1\]: concerns: should be a list of texts"),
        ([PAIR[0], {**PAIR[1], "concerns": [3]}], r"answers\[1\]: concerns: should be a list of texts"),
        ([PAIR[0], {**PAIR[1], "concerns": None}], r"answers\[1\]: concerns: should be a list of texts"),
        ([PAIR[0], {"task": "T1", "cond": "A", "agent": "z", "choice": "a"}], r"answers\[1\]: concerns: is required"),
        ([PAIR[0], {**PAIR[1], "choice": None}], r"answers\[1\]: choice: is empty"),
        ([PAIR[0], {**PAIR[1], "options": ["x", "y"]}], r"answers\[0\]: choice: 'a' is not one of x, y"),
        ([PAIR[0], "text"], r"answers\[1\]: should be an object"),
        ([PAIR[0]], "at least two"),
        ([], "no answers"),
    ],
)
def test_a_bad_row_is_named(rows, message):
    with pytest.raises(moot.InputError, match=message):
        audit({"answers": rows})


def test_a_setting_for_histories_is_not_silently_ignored():
    with pytest.raises(moot.UsageError, match="scale: does not apply"):
        audit(PAIR, scale="ordinal")


@pytest.fixture
def pilot():
    if not (folder := Path(os.environ.get("MOOT_DATA", "")) / "quorum-pilot").is_dir():
        pytest.skip("MOOT_DATA names no folder with quorum-pilot in it")
    return folder


def assert_holds(found, expected):
    for key, value in expected.items():
        if isinstance(value, dict):
            assert_holds(found[key], value)
        else:
            assert found[key] == pytest.approx(value, abs=1e-12), key


def test_the_pilot_with_its_map_gives_the_originals_figures(pilot):
    result = moot.audit(next(pilot.glob("answers*.json")), concepts=pilot / "concept-map.json")
    assert_holds(result.model_dump(mode="json"), json.loads((pilot / "expected.json").read_bytes()))


def test_the_pilot_with_no_map_keeps_its_order(pilot):
    copies, charters, models = moot.audit(next(pilot.glob("answers*.json"))).per_condition.values()
    assert copies.concern_overlap > max(charters.concern_overlap, models.concern_overlap)
    assert models.mean_union_size > copies.mean_union_size
