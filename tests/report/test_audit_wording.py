import pytest

import moot
from moot.report.audit_page import audit_page
from moot.report.text import as_expected, labels


def test_shortened_names_stay_distinct():
    names = [f"provider/long-model-name-{size}-instruct-preview" for size in ("7b", "70b", "405b")]
    assert all(size in name for size, name in zip(("-7b", "-70b", "-405b"), labels(names, 20), strict=True))
    assert len(set(labels(["same"] * 2, 20))) == 2


def test_names_that_differ_in_the_middle_are_cut_between_words():
    names = [f"provider/long-model-name-{size}-instruct-preview" for size in ("7b", "70b")]
    assert labels(names, 20) == ["…name-7b-instruct…", "…name-70b-instruct…"]


@pytest.mark.parametrize(
    ("expected", "given", "shown"),
    [
        (["Oslo", "Christiania"], "Bergen", "Oslo or Christiania"),
        ([1, 2.0], [3], "1, 2"),
        ({"paid": True}, {}, "paid: yes"),
    ],
)
def test_an_expected_answer_is_shown_as_a_person_would_write_it(expected, given, shown):
    assert as_expected(expected, given) == shown


def test_the_page_for_choices_opens_with_the_answer_and_promises_only_intervals_that_it_has():
    assert moot.audit().one_opinion.startswith('"copies" is close to one opinion counted 3 times')
    page = audit_page(moot.audit([{"task": "t", "agent": name, "choice": name, "concerns": []} for name in "ab"]))
    assert "is not one opinion" in page and "95% intervals" not in page


def test_a_historys_page_ranks_agents_by_accuracy_and_shows_their_concerns():
    def answers(n):
        given = {"abe": n + n % 2, "zed": n}
        return [{"agent_id": name, "output": output, "concerns": ["Too slow"]} for name, output in given.items()]

    page = audit_page(moot.audit([{"expected": n, "answers": answers(n)} for n in range(20)], match="rules"))
    table = page.partition('id="agents"')[2]
    assert table.index("zed") < table.index("abe") and "The concerns that agents raised" in page
