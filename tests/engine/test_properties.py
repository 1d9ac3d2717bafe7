from hypothesis import given, settings
from hypothesis import strategies as st
from panels import groups, seats

import moot

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)
TASKS = st.sampled_from(
    ["", "How much?", "Who?", "When?", "Is it open?", "What should we do?", "Pick.\nA. x\nB. y", "Approve or block?"]
)
REPLIES = st.sampled_from(
    [
        *("5", "5 km", "5 m", "5000 m", "five", "0.5", "1/2", "50%", "2021", "1 May 2021", "", "I don't know.", "A"),
        *("Smith", "smith", "John Smith", "Jane Smith", "It is John Smith.", "Oslo or Bergen", "Oslo", "yes", "No."),
        *("The total comes to 5 in all.", "The total comes to 5 in all!", "I approve.", {"a": 1}, {"a": 1.0}, [1, 2]),
    ]
)
PROVENANCE = st.fixed_dictionaries(
    {},
    optional={
        "model": st.sampled_from(["oak-1", "oak-2", "elm-1"]),
        "sources": st.lists(st.sampled_from("xyz"), max_size=2),
        "saw": st.just(["a0"]),
        "weight": st.sampled_from([0.1, 0.2, 0.3, 1]),
    },
)
PIECES = [
    *(
        "Answer:",
        "the answer is ",
        "\\boxed{",
        "}",
        "{",
        '"answer": ',
        '"',
        "```",
        "\n",
        " ",
        "<think>",
        "</think>",
        "\\",
    ),
    *(
        "1",
        "0",
        "/",
        ".",
        ",",
        "e",
        "^",
        "-",
        ":",
        "$",
        "%",
        " km",
        " million",
        "May ",
        " or ",
        "not ",
        "(A)",
        "[",
        "]",
    ),
    *(
        "wait, ",
        "one ",
        "half",
        "ſ",
        "İ",
        "²",
        "٣",
        "東京",
        "\ud83d",
        "\0",
        "approve",
        "\\frac",
        "=",
        "'",
        "v",
        "*",
        "pm",
    ),
]


@seeded
@given(TASKS, st.lists(st.tuples(REPLIES, PROVENANCE), min_size=1, max_size=7), st.randoms(), st.data())
def test_order_never_matters(task, replies, random, data):
    answers = [{"agent_id": f"a{i}", "output": output, **known} for i, (output, known) in enumerate(replies)]
    strategy = data.draw(st.sampled_from(["independent_vote", "majority_vote", "weighted_vote"]))
    one, other = (
        moot.score(task, order, match="rules", strategy=strategy)
        for order in (answers, random.sample(answers, len(answers)))
    )
    assert one.model_dump(exclude={"ballots"}) == other.model_dump(exclude={"ballots"})
    assert list(one.ballots) == sorted(other.ballots, key=lambda ballot: ballot.agent_id)


@seeded
@given(
    TASKS,
    st.sampled_from(
        [
            *("{}", "${}", "{} kg", "Final answer: {}", "Refund the customer {} dollars for the broken lamp."),
            *("Ann sent {} parcels to Ben in Oslo.", "Use 3 workers and {} retries.", "It was Ann. She paid {} euros."),
        ]
    ),
    st.lists(st.decimals(-(10**6), 10**6, places=2) | st.integers(0, 3000), min_size=2, max_size=2, unique=True),
)
def test_different_figures_never_merge(task, template, figures):
    assert [0, 1] not in groups(moot.score(task, seats(template.format(n) for n in figures), match="rules"))


@settings(seeded, max_examples=1500)
@given(TASKS, st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(), min_size=1, max_size=3))
def test_no_reply_crashes_and_every_seat_is_accounted_for(task, outputs):
    result = moot.score(task, outputs, match="rules")
    assert sum(cluster.size for cluster in result.clusters) == sum(b.status == "voted" for b in result.ballots)
    assert moot.Consensus.model_validate_json(result.model_dump_json()) == result


@seeded
@given(st.lists(st.sampled_from(["1", "2", "3"]), min_size=1, max_size=5), st.integers(1, 20))
def test_copies_of_a_reply_add_no_weight(outputs, copies):
    sentence = "After checking it twice I make it 1."
    few, many = (moot.score("How many?", outputs + [sentence] * count) for count in (1, 1 + copies))
    assert {c.value: c.weight for c in few.clusters} == {c.value: c.weight for c in many.clusters}
