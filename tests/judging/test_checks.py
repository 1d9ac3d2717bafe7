import pytest

import moot

BILL = {"lines": [{"price": 0.1}, {"price": "0.20"}], "total": 0.3}
SUM = {"type": "sum", "parts": ["lines.0.price", "lines[1].price"], "total": "total"}


def error_type(output, *checks, **more):
    return moot.judge("Extract the bill.", output, checks=checks, **more).next_step.error_type


def test_a_sum_is_exact_and_supports_its_fields():
    assert moot.judge("", BILL, checks=[SUM]).verdict == "pass"
    assert moot.judge("", BILL, checks=[SUM | {"parts": ["lines.*.price"]}]).verdict == "pass"
    assert error_type(BILL | {"total": 0.31}, SUM) == "sum_mismatch"
    assert error_type(BILL | {"total": 0.31}, SUM | {"tolerance": 0.01}) == "none"


def test_a_sum_does_not_vouch_for_other_fields_or_against_evidence():
    assert error_type(BILL | {"vendor": "Acme"}, SUM) == "cannot_verify"
    assert (
        error_type(BILL, SUM, evidence="The first line's price is 5.00 and the second line's price is 7.00.") != "none"
    )


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (BILL | {"total": True}, "sum_mismatch"),
        (BILL | {"total": "about a third"}, "sum_mismatch"),
        ({"lines": [{"price": "$1"}, {"price": "€1"}], "total": "$2"}, "sum_mismatch"),
        ({"lines": [{"price": 0.3}], "total": 0.3}, "missing_field"),
        ('{"lines": [{"price": 0.1}', "invalid_json"),
    ],
)
def test_a_sum_that_cannot_be_made_fails(output, expected):
    assert error_type(output, SUM) == expected


def test_required_fields_take_zero_but_not_null_or_blank():
    check = {"type": "required_fields", "paths": ["a", "b", "c", "d.0"]}
    verdict = moot.judge("", {"a": 0, "b": None, "c": " ", "d": []}, checks=[check])
    assert verdict.verdict == "retry"
    assert "b, c, d.0" in verdict.next_step.hint


def test_shape_alone_never_passes():
    checks = [{"type": "required_fields", "paths": ["total"]}, {"type": "json_schema", "schema": {"type": "object"}}]
    verdict = moot.judge("", BILL, checks=checks)
    assert (verdict.verdict, [check.passed for check in verdict.checks]) == ("retry", [True, True])


@pytest.mark.parametrize(
    ("rule", "value", "passed"),
    [
        ({"$ref": "#/$defs/count"}, 3, True),
        ({"$ref": "#/$defs/count"}, "3", False),
        ({"multipleOf": 0.01}, 0.07, True),
        ({"multipleOf": 0.01}, 0.075, False),
        ({"format": "date"}, "2030-02-30", False),
        ({"pattern": "^(a|a)+$"}, "a" * 60 + "b", False),
    ],
)
def test_json_schema(rule, value, passed):
    schema = {"properties": {"x": rule}, "$defs": {"count": {"type": "integer"}}}
    assert moot.judge("", {"x": value}, checks=[{"type": "json_schema", "schema": schema}]).checks[0].passed is passed


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ({"type": "duplicate"}, "'duplicate' is not supported"),
        (SUM | {"tolerence": 1}, "tolerence: is not a known field"),
        ({"type": "json_schema", "schema": {"$ref": "http://127.0.0.1:9/schema"}}, "only local references"),
        ({"type": "json_schema", "schema": {"type": "thing"}}, "not valid"),
        ({"type": "json_schema", "schema": {"$ref": "#"}}, "cannot be applied"),
    ],
)
def test_a_bad_check_is_refused_by_name(check, message):
    with pytest.raises(moot.InputError, match=message):
        moot.judge("", BILL, checks=[check])


def test_patterns_for_keys_apply_and_are_held_to_the_time_limit():
    def detail(record, pattern):
        schema = {"patternProperties": {pattern: {"type": "integer"}}, "additionalProperties": False}
        return moot.judge("", record, checks=[{"type": "json_schema", "schema": schema}]).checks[0].detail

    assert detail({"n.1": 1}, "^n") == "It holds."
    assert "integer" in detail({"n.1": "x"}, "^n")
    assert "'^n'" in detail({"m": 1}, "^n")
    assert detail({"a" * 60 + "!": 1}, "^(a+)+$") != "It holds."
