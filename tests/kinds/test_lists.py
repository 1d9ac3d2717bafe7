import pytest
from panels import by_models, groups

import moot

ALLERGENS = "Which allergens does it contain?"
STEPS = "In what order should the steps run?"


@pytest.mark.parametrize(
    "reply",
    [
        "* Soy\n* Milk",
        "1. **Milk**: from the butter\n2. **Soy**: from the lecithin",
        "It contains milk and soy.",
        "| Allergen | Source |\n|---|---|\n| Milk | Butter |\n| Soy | Lecithin |",
        '["soy", "milk"]',
        {"allergens": ["Milk", "Soy"]},
    ],
)
def test_a_set_is_the_same_in_any_form_or_order(reply):
    result = moot.score(ALLERGENS, by_models("- Milk\n- Soy", "Milk, soy", reply), match="rules")
    assert (result.kind, groups(result)) == ("set", [[0, 1, 2]])


def test_a_set_is_voted_on_item_by_item():
    result = moot.score(ALLERGENS, by_models("- Milk\n- Soy", "- Milk\n- Peanuts", "- Milk\n- Eggs"))
    assert (result.value, result.decision, result.assembled) == (["Milk"], "escalate", True)
    assert set(result.disputed) == {"Soy", "Peanuts", "Eggs"}


def test_a_subset_is_another_answer():
    result = moot.score(ALLERGENS, by_models(*["Milk, soy, eggs"] * 3, "Milk, soy"))
    assert groups(result) == [[0, 1, 2], [3]]


def test_all_that_apply_are_read_as_options():
    task = "Select all that apply. Which are metals?\nA. Tin\nB. Neon\nC. Lead\nD. Argon"
    result = moot.score(task, by_models("A, C", "Tin and lead.", "- C\n- A"), match="rules")
    assert (result.value, groups(result)) == (["A", "C"], [[0, 1, 2]])


@pytest.mark.parametrize("task", [STEPS, "What does this print?\nprint(f())"])
def test_order_counts_where_it_is_asked_for_and_in_a_literal(task):
    answers = ["backup, migrate, deploy", "deploy, migrate, backup"]
    assert groups(moot.score(task, by_models(*answers))) == [[0], [1]]


def test_rankings_are_pooled_by_pairs():
    orders = [
        "tin > lead > gold > zinc",
        "lead > tin > gold > zinc",
        "tin > gold > lead > zinc",
        "tin > lead > zinc > gold",
    ]
    result = moot.score("Rank these: tin, lead, gold, zinc.", by_models(*orders), match="rules")
    assert (result.kind, result.value) == ("ranking", ["tin", "lead", "gold", "zinc"])
    orders = orders[1:]
    pooled = moot.score("Rank these: tin, lead, gold, zinc.", by_models(*orders), match="rules")
    assert (pooled.value, pooled.decision) == (["tin", "lead", "gold", "zinc"], "escalate")


@pytest.mark.parametrize(
    "task", ["Which airport is closest to the centre?", "Which Kubernetes workload runs on every node?"]
)
def test_a_question_for_one_thing_is_no_list(task):
    assert moot.score(task, ["Alpha.", "Alpha, by far.", "It is Alpha, and no other."], match="rules").kind == "text"


@pytest.mark.parametrize(
    "reply",
    [
        "| Vendor | Rank |\n|---|---|\n| Acme | 3 |\n| Borg | 2 |\n| Cyan | 1 |",
        "- **Acme**: 3rd\n- **Borg**: 2nd\n- **Cyan**: 1st",
        "3. Acme\n2. Borg\n1. Cyan",
        "From worst to best:\n1. Acme\n2. Borg\n3. Cyan",
    ],
)
def test_stated_ranks_come_before_the_order_of_lines(reply):
    assert moot.score("Rank the three vendors.", [reply] * 2, match="rules").value == ["Cyan", "Borg", "Acme"]
