"""Camps, retractions and answers, in invented discussions."""

import pytest
from stand_in import Reply, StandIn

import moot
from moot.models.chat import ChatModel

QUESTION = "Should the ferry company drop its late sailing on Sundays?"
DROP = [
    "Yes, drop it. It averages nine passengers.",
    "Crew overtime on that crossing costs more than a month of its fares, so cancel it.",
    "The engineers need Sunday night for maintenance. Take it off the timetable.",
    "Almost everyone on board could catch the six o'clock boat, so I support ending it.",
    "We burn 400 litres to carry an empty deck. Scrap the run.",
]
KEEP = ["Keep it. Hospital staff have no other way home.", "No. Weekend visitors would stop coming without it."]
OBJECTION = "[DISSENT] Three nurses use that boat to get home from the late shift."


def post(agent, body, **more):
    return {"agent": agent, "channel": f"c{int(agent[-1]) % 3}", "body": body, **more}


def signals(texts):
    return [post(f"a{n}", f"[CONSENSUS] {text}\nConfidence: high") for n, text in enumerate(texts)]


def camps(question, texts, **settings):
    found = moot.converge(signals(texts), question, **settings).camps
    return sorted([int(agent[1:]) for agent in camp.agents] for camp in found)


def test_one_recommendation_for_different_reasons_is_one_camp():
    assert camps(QUESTION, DROP + KEEP) == [[0, 1, 2, 3, 4], [5, 6]]
    assert moot.converge(signals(DROP + KEEP), QUESTION).resolved


def test_more_texts_than_are_all_compared_find_their_camps():
    more = [f"{text} {why}" for why in ("The accounts show it.", "I asked the crew.") for text in DROP + KEEP]
    assert [len(camp) for camp in camps(QUESTION, DROP + KEEP + more)] == [15, 6]


@pytest.mark.parametrize(
    ("question", "texts"),
    [
        (
            "How long should the warranty be?",
            ["Offer two years, as rivals do.", "A 24-month cover is affordable.", "Offer five years, as rivals do."],
        ),
        (
            "In what order should we paint and lay the floor?",
            [
                "Paint first, then lay the floor.",
                "Drips ruin new boards, so the walls come first.",
                "Lay the floor first, then paint.",
            ],
        ),
    ],
)
def test_another_figure_or_order_is_another_camp(question, texts):
    assert camps(question, texts) == [[0, 1], [2]]


def test_a_fluent_synthesis_that_takes_no_side_is_a_platitude():
    text = "We should put passengers first and choose the timetable that serves the island best at a fair cost."
    assert moot.converge(signals([text] * 5), QUESTION).missing_codes == ("empty_synthesis",)


@pytest.mark.parametrize(
    ("later", "stands"),
    [
        ("I had last winter's figures open by mistake. Please disregard my vote.", False),
        ("Having seen the hospital rota, I think the boat has to stay.", False),
        ("Correction: it averages eleven passengers, not nine. That is still far too few.", True),
        ("Could someone book the room for Tuesday?", True),
        ("> I take back my vote.\n\nWho wrote that?", True),
    ],
)
def test_a_signal_can_be_taken_back_with_no_tag(later, stands):
    result = moot.converge([*signals(DROP), post("a0", later)], QUESTION)
    assert (result.resolved, result.signals[0].reason) == (stands, None if stands else "the agent took it back later")


@pytest.mark.parametrize(
    ("reply", "answered"),
    [
        ("The hospital has agreed to move their shift an hour earlier, so they can catch the six o'clock boat.", True),
        ("Confirmed: I checked the rota, and those three nurses do rely on that boat after the late shift.", False),
        ("Thank you for raising the nurses on the late shift, that is a really valuable point.", False),
    ],
)
def test_conceding_or_thanking_is_no_answer(reply, answered):
    posts = [*signals(DROP), post("b5", OBJECTION, id="p"), post("b6", reply, reply_to="p")]
    result = moot.converge(posts, QUESTION)
    assert (result.resolved, result.dissent[0].answered_by) == (answered, "b6" if answered else None)


@pytest.mark.parametrize(
    ("later", "resolved"),
    [("Fine. I withdraw my objection.", True), ("Nobody can say that I withdraw my objection.", False)],
)
def test_an_objection_is_withdrawn_only_in_plain_words(later, resolved):
    assert moot.converge([*signals(DROP), post("b5", OBJECTION), post("b5", later)], QUESTION).resolved == resolved


def test_an_objection_is_met_where_everyone_comes_over_to_it():
    objection = post("b5", "[DISSENT] We must keep the sailing: three nurses use it to get home.")
    result = moot.converge([*signals(DROP), objection, *signals(KEEP[:1] * 5)], QUESTION)
    assert (result.resolved, result.synthesis) == (True, KEEP[0])


def test_a_matcher_decides_alone():
    assert camps(QUESTION, DROP[:2] + KEEP, matcher=lambda one, other: ("it." in one) == ("it." in other)) == [
        [0, 1, 2, 3]
    ]
    with pytest.raises(moot.InputError, match="the matcher failed"):
        camps(QUESTION, DROP, matcher=lambda one, other: 1 / 0)


def test_a_chat_model_decides_what_the_local_one_doubts(monkeypatch):
    monkeypatch.setattr("moot.deliberation.camps.IN_DOUBT", (0, 1))
    with StandIn({"same": False}) as server:
        assert camps(QUESTION, DROP[:2], llm=ChatModel("any", base_url=server.url)) == [[0], [1]]
    with StandIn(Reply(status=401)) as server:
        result = moot.converge(signals(DROP), QUESTION, llm=ChatModel("any", base_url=server.url))
    assert (result.resolved, len(server.requests), "without the chat model" in result.notes[0]) == (True, 1, True)
