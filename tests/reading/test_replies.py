import pytest
from panels import ballot, groups, seats

import moot

METALS = "Which metal is liquid at room temperature?\nA. Iron\nB. Mercury\nC. Tin\nD. Lead"
CODE = "What does f('ab') return?\ndef f(s):\n    return s.title()"


@pytest.mark.parametrize(
    ("task", "output", "value", "kind"),
    [
        ("How many?", "First 3 boxes, then 4 more. So there are 7 boxes.", "7", "number"),
        ("How many?", "We get $\\boxed{\\dfrac{2}{6}}$.", "1/3", "number"),
        ("How many?", "\\boxed{1{,}024}", "1024", "number"),
        ("How many?", "\\boxed{2\\frac{1}{2}}", "5/2", "number"),
        ("How many?", '```json\n{"reasoning": "2 and \\(3\\)", "answer": "5"}\n```', "5", "number"),
        ("How many?", 'Here: {"answer": 5, "confidence": 0.9}', "5", "number"),
        ("How many?", {"reasoning": "9 less 4", "final_answer": 5}, "5", "number"),
        ("How many?", "<answer>12</answer> out of 30", "12", "number"),
        ("How many?", "<think>Answer: 3</think>\n**Answer:** 4", "4", "number"),
        ("How many?", "## Final Answer\n\n**42**", "42", "number"),
        ("How many?", "The answer is 5. Wait, no, it's 6.", "6", "number"),
        ("How many?", "It is 14. Actually, 15.", "15", "number"),
        ("How many?", "Answer: 8\n\nOn second thought, the answer is 9.", "9", "number"),
        ("How many?", "Not 12, but 13.", "13", "number"),
        ("How many?", "**42**\n\nCheck: 42 / 7 = 6.", "42", "number"),
        ("How many?", "First 4*10=40, then 2*1=2, so 42.", "42", "number"),
        ("How long?", "An hour and a half.", "1.5 h", "quantity"),
        ("How tall?", "6 ft 2 in", "74 inch", "quantity"),
        ("Which version fixed it?", "It came in with 1.2.0 and was fixed in 1.4.1.", "1.4.1", "version"),
        ("Rate the urgency as low, medium or high.", "Urgency: low\nConfidence: high", "low", "choice"),
        ("Approve or block?", "It leaks keys.\n- [ ] approve\n- [x] block", "block", "choice"),
        ("Approve or block?", "~~approve~~ block", "block", "choice"),
        ("Approve or block?", {"approve": False, "reason": "it leaks keys"}, "block", "choice"),
        ("How many?", "6 * 7 = 42\n#### 42", "42", "number"),
        ("How many?", "one hundred and twenty-five", "125", "number"),
        ("How many?", "two thirds", "2/3", "number"),
        ("How many?", "a dozen", "12", "number"),
        ("How many?", "1.5 million", "1500000", "number"),
        ("How many?", "1.234.567,5", "1234567.5", "number"),
        ("How many?", "−7", "-7", "number"),
        ("How many?", "minus seven", "-7", "number"),
        ("How many?", "1½", "3/2", "number"),
        ("How many?", "6.02 × 10²³", "602000000000000000000000", "number"),
        ("How many?", "At least 40.", ">= 40", "number"),
        ("How many hearts has it?", "It has a single heart.", "1", "number"),
        ("How many moons has Mars?", "As of 2024, Mars has two moons.", "2", "number"),
        (
            "Tom has 9 pears and eats 2. How many are left?",
            "He starts with 9. He eats 2. He has 7 left.",
            "7",
            "number",
        ),
        ("Wie viele Tage sind es?", "zwölf", "12", "number"),
        ("Wie viel kostet das?", "Das kostet 1.250 €.", "1250 EUR", "quantity"),
        ("何人いますか。", "４人", "4", "number"),
        ("What does it cost?", "It costs $1.2k in total.", "1200 USD", "quantity"),
        ("How long is the film?", "It runs for 2 hours and 5 minutes.", "125 min", "quantity"),
        ("How far is it?", "It is about 12 miles (19 km) away.", "12 mi", "quantity"),
        ("What is the dose?", "5 mg/kg", "5 mg/kg", "quantity"),
        ("When is it due?", "It is due on the 3rd of May, 2027.", "2027-05-03", "date"),
        ("When is it due?", "25/12/2027", "2027-12-25", "date"),
        ("When is it due?", "03/04/2027", "03/04/2027", "identifier"),
        ("Wann ist die Frist für das Projekt?", "3. März 2027", "2027-03-03", "date"),
        ("In what year did it open?", "It opened on 4 May 1971.", "1971", "number"),
        ("When does it leave?", "It leaves at 9:05 pm.", "21:05", "time"),
        ("Which version fixed it?", "It was fixed in 3.10.", "3.10", "version"),
        ("Which order?", "INV-0042", "INV-0042", "identifier"),
        ("Which agent?", "007", "007", "identifier"),
        ("Simplify.", "\\boxed{2\\sqrt{3}}", "2\\sqrt{3}", "expression"),
        ("Extract it.", 'Sure:\n```json\n{"b": 1.0, "a": [2]}\n```', {"a": [2], "b": 1}, "structured"),
        ("Extract it.", {"answer": 3, "unit": "kg"}, {"answer": 3, "unit": "kg"}, "structured"),
        ("Is it open?", "Yes, since May.", "yes", "yes_no"),
        ("Is it open?", "It is not.", "no", "yes_no"),
        ("Is it open?", "The gate is locked and the lights are off. So, no.", "no", "yes_no"),
        ("Is the shop open today?", "The shop isn't open today.", "no", "yes_no"),
        (CODE, '{"answer": "\'Ab\'"}', "Ab", "structured"),
        (CODE, "It title-cases the string, so the call returns `'Ab'`.", "Ab", "structured"),
        ("Who wrote it?", "Sure! The answer is Mary Shelley. She was twenty.", "Mary Shelley", "phrase"),
    ],
)
def test_the_final_answer_is_found_and_typed(task, output, value, kind):
    read = ballot(task, output)
    assert (read.status, read.value, read.kind) == ("voted", value, kind)


@pytest.mark.parametrize(
    "output",
    [
        "b",
        "B)",
        "[B]",
        "**(B) Mercury**",
        "mercury.",
        "Option B",
        "It's mercury.",
        "\\boxed{\\text{B}}",
        '{"answer": "B"}',
        {"choice": "B"},
        "B. It melts at -39 °C, unlike iron.",
        "Iron is wrong. Tin is wrong too. The correct option is B.",
        "A liquid metal? That would be mercury.",
        "The answer is (A). Wait, no: (B).",
        "Not A but B.",
        "I think B is correct.",
        "Iron and tin are solid, as is lead.\n\n(B)",
    ],
)
def test_a_choice_by_letter_label_or_text(output):
    assert ballot(METALS, output).value == "B"


@pytest.mark.parametrize(
    ("task", "output", "value"),
    [
        ("Pick one: (a) tea, (b) coffee, (c) milk", "Coffee", "B"),
        ("Which? A) red, B) green. Explain.", "It is (A).", "A"),
        ("Which size?\nOptions:\n1. small\n2. large", "large", "2"),
        ("Check the total. Answer PASS or FAIL.", "The total is off by one, so it fails.", "FAIL"),
        ("Classify the mail as spam, ham or unsure.", "This is spam.", "spam"),
        ("Ship or hold?", "Tests are green, so ship.", "ship"),
    ],
)
def test_options_are_recognised_in_the_task(task, output, value):
    read = ballot(task, output)
    assert (read.value, read.kind) == (value, "choice")


@pytest.mark.parametrize(
    ("task", "output", "status"),
    [
        ("Who?", " \n", "empty"),
        ("Who?", None, "empty"),
        ("Who?", '{"answer": null}', "empty"),
        ("Who?", "<think>hmm</think>", "empty"),
        ("Who?", "?!", "unreadable"),
        ("Who?", "I don't know.", "refused"),
        ("Who?", "As an AI, I cannot browse the web.", "refused"),
        ("Who?", "Sorry, I can’t help with that request.", "refused"),
        ("Who?", "N/A", "refused"),
        ("Who?", "Error: rate limit exceeded", "refused"),
        ("How many?", "I could not read page 4.", "refused"),
        ("How many?", "Request failed with status code 503", "refused"),
        ("Who?", "The provided context does not mention that.", "refused"),
        (METALS, "Let me weigh option B first. If B", "truncated"),
        ("How many?", '{"reasoning": "so far 12", "answer": "1', "truncated"),
        ("How many?", '{"items": [1, 2', "truncated"),
        ("How many?", "<think>about 12", "truncated"),
        ("How many?", "We add 3 and 4, which gives", "truncated"),
        ("How many?", "After 3 steps the total is \\boxed{1", "truncated"),
        (METALS, "E", "unreadable"),
        (METALS, "The answer is (A) or (B).", "unreadable"),
        (METALS, "Gallium.", "unreadable"),
        (METALS, "It is not iron.", "unreadable"),
        (METALS, "I can't help with that.", "refused"),
    ],
)
def test_a_reply_that_is_no_vote_says_why(task, output, status):
    read = ballot(task, output)
    assert (read.status, read.value) == (status, None)
    assert read.reason


def test_prose_on_a_typed_panel_is_no_vote_but_a_short_phrase_dissents():
    rambling = "There are many ways in which one could think about a problem like this one."
    result = moot.score("Solve it.", seats(["3", "3", "3", rambling, "no solution"]))
    assert [b.status for b in result.ballots] == ["voted", "voted", "voted", "unreadable", "voted"]
    assert groups(result) == [[0, 1, 2], [4]]


def test_a_conditional_yes_is_no_yes():
    result = moot.score("Can we ship?", seats(["yes", "Yes.", "Yes, if the backup is tested first."]))
    assert groups(result) == [[0, 1]]


def test_a_json_path_replaces_the_search():
    outputs = ['```json\n{"out": [{"label": "Cat"}], "answer": "x"}\n```', {"out": [{"label": "cat"}]}, "cat"]
    result = moot.score("Which animal?", seats(outputs), answer_path="out.0.label")
    assert groups(result) == [[0, 1]]
    assert result.ballots[2].status == "unreadable"


def test_a_reader_replaces_the_search():
    result = moot.score("How many?", seats(["4|9", "four|2", "9|9"]), reader=lambda text: text.split("|")[0])
    assert (groups(result), result.consensus_answer) == ([[0, 1], [2]], "4|9")


def test_a_failing_reader_is_an_error_that_names_the_seat():
    with pytest.raises(moot.InputError, match=r"'a0'.*IndexError"):
        moot.score("How many?", seats(["4"]), reader=lambda text: text[9])


def test_an_error_phrase_inside_a_word_is_no_provider_error():
    ballots = moot.score("Name the cause.", ["The stool call failed.", "Tool call failed."], match="rules").ballots
    assert [ballot.status for ballot in ballots] == ["voted", "refused"]
