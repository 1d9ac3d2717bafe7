"""Large panels take short cuts. They must come to what the long way comes to."""

import math
import random
from itertools import combinations

import pytest

import moot
from moot.tally import clustering, copies
from moot.tally.copies import Wording, copy_groups
from moot.types.panel import Answer

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def word(chance):
    return "".join(chance.choices(SYLLABLES, k=4))


def from_models(outputs):
    return [{"model": f"maker{at}/model{at}", "output": output} for at, output in enumerate(outputs)]


def clusters_of(task, outputs):
    return sorted(cluster.agent_ids for cluster in moot.score(task, outputs, match="rules").clusters)


@pytest.mark.parametrize(
    ("task", "forms"),
    [
        ("How far is it?", ["{n} km", "{n}000 m", "{n} miles", "{n}", "{n} kilometres"]),
        ("What share failed?", ["{n}%", "0.{n}", "{n} percent"]),
        ("When did it open?", ["14 May 19{n}", "19{n}-05-14", "May 19{n}", "19{n}"]),
        ("Who signed it?", ["Anna {name}", "{name}", "It was Anna {name}."]),
    ],
)
def test_many_different_answers_cluster_as_if_every_pair_were_compared(task, forms, monkeypatch):
    chance = random.Random(0)
    names = {n: word(chance).title() for n in range(11, 60)}
    outputs = [form.format(n=n, name=names[n]) for n in names for form in chance.sample(forms, 2)]
    by_neighbours = clusters_of(task, outputs)
    monkeypatch.setattr(clustering, "MOST_RIVALS", 1_000)
    assert by_neighbours == clusters_of(task, outputs)
    assert len(names) <= len(by_neighbours) < len(outputs)


def test_the_order_of_a_large_panel_changes_nothing():
    chance = random.Random(1)
    answers = [
        {"agent_id": f"a{at}", "output": f"{chance.randrange(60)} {chance.choice(['km', 'm', ''])}"}
        for at in range(200)
    ]
    assert clusters_of("How far?", answers) == clusters_of("How far?", answers[::-1])


def test_copies_among_many_replies_are_those_that_every_pair_would_show(monkeypatch):
    chance = random.Random(2)
    originals = [" ".join(word(chance) for _ in range(chance.choice([6, 30, 80]))) for _ in range(50)]
    texts = [text + chance.choice(["", " I agree.", f" {word(chance)}"]) for text in chance.choices(originals, k=150)]
    wordings = [Wording(Answer(agent_id="a", output=text), None) for text in texts]
    groups = sorted(map(sorted, copy_groups(wordings)))
    group_of = {index: number for number, group in enumerate(groups) for index in group}
    pairs = combinations(sorted(range(150), key=lambda at: len(texts[at])), 2)
    assert all(group_of[a] == group_of[b] for a, b in pairs if wordings[a].is_copied_in(wordings[b]))
    monkeypatch.setattr(copies, "_MOST_COMPARED_IN_PAIRS", 1_000)
    assert groups == sorted(map(sorted, copy_groups(wordings)))


def test_a_thousand_samples_of_four_models_are_worth_the_root_of_each_number():
    answers = [{"model": f"maker{at % 4}/model{at % 4}", "output": "42"} for at in range(1_000)]
    assert moot.score("What is the total?", answers).independent_voices == pytest.approx(4 * math.sqrt(250), abs=1e-3)


def test_rows_are_lined_up_in_a_long_shuffled_table():
    chance = random.Random(3)
    rows = [{"name": word(chance), "count": at % 3, "currency": "EUR"} for at in range(300)]
    result = moot.score(
        "Extract it.", from_models({"lines": chance.sample(rows, 300)} for _ in range(3)), by_field=True
    )
    assert sorted(result.value["lines"], key=str) == sorted((dict(sorted(row.items())) for row in rows), key=str)
    assert not any(field.dissenters or field.missing for field in result.fields.values())


@pytest.mark.parametrize("separator", [", ", "\n", " ", ","])
def test_a_long_run_of_numbers_is_a_whole_answer(separator):
    numbers = list(range(100, 400))
    outputs = [separator.join(map(str, numbers)), str(numbers), separator.join(map(str, [*numbers[:-1], 7]))]
    result = moot.score("What does the sensor log hold?", from_models(outputs))
    assert [ballot.status for ballot in result.ballots] == ["voted"] * 3
    assert [cluster.size for cluster in result.clusters] == [2, 1]


def test_a_long_list_of_words_needs_no_full_stop():
    chance = random.Random(4)
    items = sorted(word(chance) for _ in range(120))
    assert moot.score("List all the parts.", from_models([", ".join(items)] * 2), match="rules").value == items


def test_a_list_too_long_to_read_whole_is_never_counted_without_its_middle():
    chance = random.Random(5)
    text = "\n".join(f"- {word(chance)}{word(chance)}" for _ in range(4_000))
    result = moot.score("List all the parts.", from_models([text] * 3), kind="set")
    assert (result.status, result.value) == ("no_quorum", None)


def test_sets_with_little_in_common_are_compared_whole():
    lists = [list(range(start, start + 200)) for start in (0, 0, *range(200, 6_000, 200))]
    result = moot.score("List all the ids.", from_models(lists), kind="set")
    assert (result.fields, result.clusters[0].size, result.decision) == (None, 2, "escalate")
