"""Tool calls, in the forms that providers and models write them. All are invented."""

import json

import pytest
from panels import by_models, groups

import moot

ARGUMENTS = {"city": "Oslo", "days": 2}
WRITTEN = json.dumps(ARGUMENTS)
SCHEMA = {
    "type": "object",
    "properties": {
        "city": {"type": "string"},
        "days": {"type": "integer"},
        "unit": {"enum": ["C", "F"], "default": "C"},
    },
    "required": ["city"],
}
TOOLS = [{"name": "weather", "parameters": SCHEMA}, {"name": "clock"}]


def chat(*calls):
    listed = [
        {"id": f"call_{id(call)}", "type": "function", "function": {"name": "weather", "arguments": call}}
        for call in calls
    ]
    return {"role": "assistant", "content": "One moment.", "tool_calls": listed}


def score(*outputs, **settings):
    return moot.score("Will it rain in Oslo?", by_models(*outputs), **settings)


@pytest.mark.parametrize("tools", [TOOLS, ()], ids=["with tools", "without"])
@pytest.mark.parametrize(
    "output",
    [
        chat('{"days": 2.0, "city": "Oslo"}'),
        {"role": "assistant", "content": None, "function_call": {"name": "weather", "arguments": WRITTEN}},
        [{"type": "function_call", "call_id": "c", "name": "weather", "arguments": WRITTEN}],
        [{"type": "text", "text": "Looking."}, {"type": "tool_use", "id": "t", "name": "weather", "input": ARGUMENTS}],
        {
            "candidates": [
                {"content": {"role": "model", "parts": [{"functionCall": {"name": "weather", "args": ARGUMENTS}}]}}
            ]
        },
        {
            "output": {
                "message": {
                    "role": "assistant",
                    "content": [{"toolUse": {"toolUseId": "t", "name": "weather", "input": ARGUMENTS}}],
                }
            },
            "stopReason": "tool_use",
        },
        {
            "type": "ai",
            "content": "",
            "tool_calls": [{"name": "weather", "args": ARGUMENTS, "id": "c", "type": "tool_call"}],
        },
        {"name": "weather", "arguments": ARGUMENTS},
        json.dumps(chat(WRITTEN)),
        {"message": chat(WRITTEN), "done": True},
        f'I will look.\n```json\n{{"name": "weather", "parameters": {WRITTEN}}}\n```',
        f'<think>So.</think>\n<tool_call>\n{{"name": "weather", "arguments": {WRITTEN}}}\n</tool_call>',
        f"<function=weather>{WRITTEN}</function>",
        "<tool_call>\n<function=weather>\n<parameter=city>\nOslo\n</parameter>\n<parameter=days>\n2\n</parameter>\n</function>\n</tool_call>",
        f'[TOOL_CALLS] [{{"name": "weather", "arguments": {WRITTEN}}}]',
        f"Thought: I need the forecast.\nAction: weather\nAction Input: {WRITTEN}",
        "[weather(days=2, city='Oslo')]",
        'weather(city="Oslo", days=2)',
        "Here is the call:\n\n[weather(city='Oslo', days=2)]\n\nIt gives the forecast.",
    ],
)
def test_one_call_in_any_form(output, tools):
    result = score(chat(WRITTEN), output, tools=tools)
    assert (result.kind, groups(result), result.value) == (
        "tool_call",
        [[0, 1]],
        [{"name": "weather", "arguments": ARGUMENTS}],
    )


@pytest.mark.parametrize(
    "tool",
    [
        {"type": "function", "function": {"name": "weather", "parameters": SCHEMA}},
        {"type": "function", "name": "weather", "parameters": SCHEMA},
        {"name": "weather", "input_schema": SCHEMA},
        {"name": "weather", "inputSchema": SCHEMA},
        {"toolSpec": {"name": "weather", "inputSchema": {"json": SCHEMA}}},
        {"functionDeclarations": [{"name": "weather", "parameters": SCHEMA | {"type": "OBJECT"}}]},
    ],
)
def test_defaults_and_schemas_hold_in_any_providers_form(tool):
    result = score(
        "[weather('Oslo')]",
        "[weather(city='Oslo', unit='C')]",
        "[weather(city='Oslo', unit='F')]",
        "[weather(days=1)]",
        tools=[tool],
    )
    assert groups(result) == [[0, 1], [2]]


def test_parallel_calls_count_in_any_order_and_each_time():
    oslo, rome = '{"city": "Oslo", "days": 1}', '{"city": "Rome", "days": 2}'
    crossed = chat('{"city": "Oslo", "days": 2}', '{"city": "Rome", "days": 1}')
    assert groups(score(chat(oslo, rome), chat(rome, oslo), chat(oslo, rome, rome), crossed)) == [[0, 1], [2], [3]]


@pytest.mark.parametrize("other", ['{"city": "oslo"}', '{"city": "Oslo "}', '{"city": "Oslo", "days": null}'])
def test_strings_are_exact(other):
    assert groups(score(chat('{"city": "Oslo"}'), chat(other))) == [[0], [1]]


@pytest.mark.parametrize(
    "wrong",
    [
        chat('{"city": 5}'),
        chat('{"city": "Os'),
        "[forecast(city='Oslo')]",
        "[weather(city=input())]",
        "<tool_call>{",
        {"next": {"use": "weather"}},
    ],
)
def test_a_call_that_is_broken_or_breaks_its_schema_cannot_win(wrong):
    result = score(wrong, wrong, wrong, "[weather(city='Oslo')]", tools=TOOLS)
    assert (groups(result), result.decision) == ([[3]], "escalate")


def test_disputed_arguments_are_named():
    result = score(*[chat(WRITTEN)] * 4, chat('{"city": "Oslo", "days": 3}'))
    assert result.disputed == ("weather.days",)
    assert (result.fields["weather.days"].dissenters, result.fields["weather.days"].alternatives) == (("a4",), (3,))


def test_identical_calls_from_independent_agents_are_accepted_and_different_ones_tie():
    assert score(*[chat(WRITTEN)] * 3).decision == "accept"
    assert score(chat(WRITTEN), chat('{"city": "Oslo"}'), chat('{"city": "Rome"}')).status == "tie"


def test_no_call_is_an_answer_but_what_is_said_in_its_place_is_not_accepted():
    declined = score("[]", "I can't help with that.", "No tool fits this.", "None of the functions apply.", tools=TOOLS)
    assert (declined.value, declined.decision) == ([], "accept")
    answered = score(
        "Yes, all day.", "No, it stays dry.", "Only at night.", "Rain is due at noon.", tools=TOOLS, kind="tool_call"
    )
    assert (answered.value, answered.decision) == ([], "verify")


def test_where_most_answer_in_words_those_are_voted_on():
    result = moot.score("How many orders have I?", by_models("5 orders", "7 orders", "It is 7."), tools=TOOLS)
    assert (result.kind, result.value) == ("number", "7")


def test_a_reply_with_one_broken_call_among_others_is_no_vote():
    sound, broken = {"name": "clock", "args": {}, "id": "1"}, {"name": "weather", "args": '{"ci', "id": "2"}
    message = {"type": "ai", "content": "", "tool_calls": [sound], "invalid_tool_calls": [broken]}
    assert score(message).ballots[0].status == "unreadable"


def test_an_error_or_an_empty_reply_is_not_no_call():
    result = score("Error: rate limit exceeded", "", chat(WRITTEN), tools=TOOLS)
    assert groups(result) == [[2]]


@pytest.mark.parametrize(
    ("tools", "message"),
    [
        ([{"description": "?"}], r"tools\[0\].name"),
        ("[{", "tools: should be a list"),
        ([{"name": "weather", "parameters": {"required": 1}}], "tools: weather"),
    ],
)
def test_bad_tools_are_refused_by_place(tools, message):
    with pytest.raises(moot.MootError, match=message):
        score(chat(WRITTEN), tools=tools)
