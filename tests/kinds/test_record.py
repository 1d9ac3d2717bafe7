import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from panels import by_models

import moot


def vote(*records, **more):
    return moot.score("Extract the invoice.", by_models(*records), **({"by_field": True} | more))


def invoices(count, skills, seed=0, fields=20):
    """`skills` gives, for each agent, a function from a field's number to its chance of being right."""
    chance = random.Random(seed)
    for _ in range(count):
        truth = {f"f{n}": chance.randint(100, 999) for n in range(fields)}
        records = [
            {
                key: value if chance.random() < skill(n) else value + chance.choice([-1, 1]) * chance.randint(1, 9)
                for n, (key, value) in enumerate(truth.items())
            }
            for skill in skills
        ]
        yield {"answers": by_models(*records), "expected": truth}


def share_wholly_right(panels, **more):
    results = moot.score(panels, by_field=True, **more)
    return sum(result.value == panel["expected"] for result, panel in zip(results, panels, strict=True)) / len(panels)


def test_three_agents_at_97_percent_a_field_give_92_percent_of_records():
    assert share_wholly_right(list(invoices(500, [lambda n: 0.97] * 3))) >= 0.92


def test_a_record_that_no_agent_gave_is_assembled_and_marked():
    result = vote({"a": 9, "b": 2, "c": {"d": 3}}, {"a": 1, "b": 9, "c": {"d": 3}}, {"a": 1, "b": 2, "c": {"d": 9}})
    assert (result.value, result.assembled, result.status) == ({"a": 1, "b": 2, "c": {"d": 3}}, True, "decided")
    assert (result.fields["c.d"].dissenters, result.disputed, len(result.clusters)) == (("a2",), (), 3)
    assert not vote({"a": 1}, {"a": 1}, {"a": 2}).assembled


def test_fields_are_reported_without_by_field_but_whole_records_decide():
    result = vote({"a": 1, "b": 1}, {"a": 1, "b": 2}, {"a": 1, "b": 3}, by_field=False)
    assert (result.status, result.disputed, result.fields["a"].agreement_score, result.assembled) == (
        "tie",
        ("b",),
        1,
        False,
    )


def test_risk_follows_the_weakest_field():
    agreed = [{"a": 1, "b": 2}] * 4
    assert vote(*agreed).decision == "accept"
    result = vote(*({"a": 1, "b": n} for n in range(4)))
    assert (result.false_consensus_risk, result.status) == ("high", "tie")
    assert result.reasons[0].startswith("The weakest field is b.")


@pytest.mark.parametrize(
    ("key", "one", "other", "same"),
    [
        ("total", "$1,200.50", 1200.5, True),
        ("total", "1.200,50 €", "EUR 1200.5", True),
        ("date", "3 March 2031", "2031-03-03", True),
        ("vendor", "ACME  Ltd.", "Acme Ltd", True),
        ("invoice_no", 1042, "1042", True),
        ("total", "(100.00)", -100, True),
        ("date", "2031", "2031-03-03", False),
        ("total", "$20", "€20", False),
        ("invoice_no", "0042", "42", False),
        ("customerId", "1.10", "1.1", False),
        ("sku", "ab", "AB", False),
        ("paid", True, 1, False),
        ("note", "", None, False),
    ],
)
def test_fields_compare_as_typed_values(key, one, other, same):
    assert (vote({key: one}, {key: other}).disputed == ()) is same


def test_missing_and_null_are_not_wrong_values():
    field = vote(
        {"x": 1, "po": 5}, {"x": 1, "po": 5}, {"x": 1, "po": 5}, {"x": 1}, {"x": 1, "po": None}, {"x": 1, "po": 6}
    ).fields["po"]
    assert (field.value, field.missing, field.null, field.dissenters, field.alternatives) == (
        5,
        ("a3",),
        ("a4",),
        ("a5",),
        (6,),
    )


def test_a_field_that_most_leave_out_is_left_out_and_disputed():
    result = vote({"x": 1}, {"x": 1}, {"x": 1, "po": 5})
    assert (result.value, result.disputed) == ({"x": 1}, ("po",))
    assert vote({"po": None}, {"po": None}, {"po": 5}).value == {"po": None}


def test_line_items_are_aligned_by_content():
    bolt, nut, cog = (
        {"item": name, "qty": qty, "price": qty * 3} for name, qty in (("bolt", 1), ("nut", 2), ("cog", 4))
    )
    ghost = {"item": "gift", "qty": 9, "price": 0}
    result = vote({"lines": [bolt, nut, cog]}, {"lines": [ghost, bolt, nut | {"price": 7}, cog]}, {"lines": [nut, cog]})
    assert result.value == {"lines": [bolt, nut, cog]}
    assert (result.fields["lines.1.price"].dissenters, result.fields["lines.0.qty"].missing) == (("a1",), ("a2",))
    assert set(result.disputed) == {"lines.3.item", "lines.3.price", "lines.3.qty"}


def test_line_items_are_aligned_by_a_named_key():
    right = [{"sku": "A", "qty": 1, "price": 5}, {"sku": "B", "qty": 2, "price": 9}]
    swapped = [{"sku": "A", "qty": 2, "price": 9}, {"sku": "B", "qty": 1, "price": 5}]
    result = vote({"lines": right}, {"lines": right}, {"lines": swapped}, align_by={"lines": "sku"})
    assert (result.fields["lines.0.sku"].dissenters, result.fields["lines.0.qty"].dissenters) == ((), ("a2",))


def test_settle_reruns_checks_on_the_assembled_record():
    records = [{"a": 1, "b": 2, "total": 3}, {"a": 1, "b": 5, "total": 6}, {"a": 4, "b": 2, "total": 6}]
    checks = [{"type": "sum", "parts": ["a", "b"], "total": "total"}]
    result = moot.settle("", by_models(*records), by_field=True, checks=checks)
    assert result.consensus.value == {"a": 1, "b": 2, "total": 6}
    assert (result.answer, result.verdict.checks[0].passed) == (None, False)


def test_fit_learns_who_is_good_at_which_field():
    skills = [lambda n: 0.98 if n else 0.3, lambda n: 0.6 if n else 0.3, lambda n: 0.6 if n else 0.98]
    profile = moot.fit(list(invoices(80, skills, fields=6)), by_field=True)
    weights = {agent.agent_id: agent.field_weights for agent in profile.agents}
    assert weights["a2"]["f0"] > weights["a0"]["f0"]
    assert weights["a0"]["f1"] > weights["a2"]["f1"]
    later = list(invoices(200, skills, seed=1, fields=6))
    assert share_wholly_right(later, profile=profile) > share_wholly_right(later) + 0.2


def test_a_certificate_on_records_bounds_whole_records():
    skills = [lambda n: 0.88] * 3
    profile = moot.fit(list(invoices(450, skills, fields=6)), by_field=True, max_error=0.1)
    later = list(invoices(300, skills, seed=1, fields=6))
    scored = zip(later, moot.score(later, by_field=True, profile=profile), strict=True)
    accepted = [result.value == panel["expected"] for panel, result in scored if result.decision == "accept"]
    assert len(accepted) > 100
    assert sum(accepted) / len(accepted) >= 0.9


VALUES = st.recursive(
    st.sampled_from([None, 1, 2, "1", "x", True]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "b", "a.b", "0"]), inner, max_size=3)
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.fixed_dictionaries({"k": VALUES}), min_size=1, max_size=4))
def test_any_shapes_assemble_the_same_in_any_order(records):
    answers = by_models(*records)
    one, other = (moot.score("", order, by_field=True) for order in (answers, answers[::-1]))
    assert one.model_dump(exclude={"ballots"}) == other.model_dump(exclude={"ballots"})
    assert vote(*[records[0]] * 3).value == records[0]


@pytest.mark.parametrize("pair", [("1e999", "2e999"), ("12345678901234567.1", "12345678901234567.9")])
def test_numbers_that_a_float_cannot_hold_stay_apart(pair):
    assert moot.score("", [f'{{"amount": {number}}}' for number in pair], by_field=True).status == "tie"


def test_a_field_with_no_labels_is_not_certified():
    def history(labelled):
        records = [{"n": n, "total": 2 * n} for n in range(160)]
        return [{"answers": [{"output": r}] * 3, "expected": {key: r[key] for key in labelled}} for r in records]

    profiles = [moot.fit(history(keys), by_field=True, max_error=0.1) for keys in (["n"], ["n", "total"])]
    assert [profile.certificate.all_seats.threshold is None for profile in profiles] == [True, False]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("path", "Docs"),
        ("target", "src/App.tsx"),
        ("where", "/srv/Data"),
        ("run", "ls -R"),
        ("name", "getUser"),
        ("to", "MAX_SIZE"),
    ],
)
def test_paths_commands_and_names_in_code_keep_their_letter_case(key, value):
    result = moot.score("Extract it.", [{"output": {key: each}} for each in (value, value.lower())], by_field=True)
    assert result.status == "tie"
