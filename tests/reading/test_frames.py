"""What stands around an answer must neither join two answers nor split one."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st
from panels import by_models, groups

import moot

seeded = settings(derandomize=True, deadline=None, max_examples=120, database=None)
# Each task, with three different answers.
PANELS = [
    ("How many boxes do we need?", ["We need 12 boxes.", "We need 14 boxes.", "We need 21 boxes."]),
    ("Which allergens does it contain?", ["- Milk\n- Soy", "- Milk\n- Peanuts", "- Milk\n- Eggs"]),
    (
        "In what order do the steps run?",
        ["1. Test\n2. Build\n3. Ship", "1. Build\n2. Test\n3. Ship", "1. Ship\n2. Test"],
    ),
    ("Who signed the lease?", ["Marta Kowal signed it.", "Jon Berg signed it.", "Li Wei signed it."]),
    ("When is the audit?", ["It is on 3 May 2027.", "It is on 4 May 2027.", "It is on 3 June 2027."]),
    (
        "What was the root cause of the outage?",
        ["The disk on the primary filled up.", "A TLS certificate expired.", "A bad DNS record was pushed."],
    ),
    ("How did sales move?", ["Sales surged 5%.", "Sales plunged 5%.", "Sales rose 15%."]),
]
HEADINGS = ["", "## Summary\n\n", "# Answer\n\n", "**Analysis**\n\n", "### 📋 Result\n\n"]
LEAD_INS = ["", "Great question!\n\n", "Sure, here is what I found:\n\n", "I have looked into this carefully.\n\n"]
LEAD_INS += ["Right, I went over all of that for you.\n\n"]
CLOSINGS = ["", "\n\nHope this helps!", "\n\nLet me know if you need anything else.", "\n\n---\nWant more detail?"]
ENVELOPES = {
    "none": lambda text: text,
    "reasoning": lambda text: f"<think>It might be 7, or Ann.</think>\n{text}",
    "field": lambda text: json.dumps({"reasoning": "I checked it twice.", "answer": text}),
    "sdk": lambda text: {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}]},
}
frames = st.tuples(*map(st.sampled_from, (HEADINGS, LEAD_INS, CLOSINGS, sorted(ENVELOPES))))


def framed(answer, frame):
    heading, lead_in, closing, envelope = frame
    return ENVELOPES[envelope](f"{heading}{lead_in}{answer}{closing}")


@seeded
@given(st.sampled_from(PANELS), frames)
def test_one_frame_around_different_answers_never_joins_them(panel, frame):
    task, answers = panel
    result = moot.score(task, by_models(*(framed(answer, frame) for answer in answers)))
    assert groups(result) == [[0], [1], [2]]
    assert result.decision != "accept"


@seeded
@given(st.sampled_from(PANELS), st.integers(0, 2), st.lists(frames, min_size=3, max_size=3))
def test_frames_around_one_answer_never_split_it(panel, chosen, each_frame):
    task, answers = panel
    result = moot.score(task, by_models(*(framed(answers[chosen], frame) for frame in each_frame)))
    assert groups(result) == [[0, 1, 2]]


@seeded
@given(st.sampled_from(PANELS), frames)
def test_a_ballot_quotes_its_own_reply(panel, frame):
    task, answers = panel
    replies = [framed(answer, (*frame[:3], "none")) for answer in answers]
    for ballot, reply in zip(moot.score(task, replies, match="rules").ballots, replies, strict=True):
        assert ballot.quote
        assert ballot.quote in reply
