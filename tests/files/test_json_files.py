import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.errors import UsageError
from moot.files import read_items, read_panels
from moot.files.json_items import read_json_document
from moot.files.text import MAX_ITEM_CHARACTERS

PANELS = [{"id": "a", "answers": ["café", 'a "]" \\']}, {"id": 2, "answers": [{"output": {"x": [1]}}]}]
LINES = "".join(json.dumps(panel, ensure_ascii=False) + "\n" for panel in PANELS)
GOOD = b'{"id": "good", "answers": ["4"]}\n'


def read(content, **settings):
    return list(read_panels(io.BytesIO(content.encode() if isinstance(content, str) else content), **settings))


def outputs(item):
    return [answer.output for answer in item.data.answers]


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.rstrip(),
        "\n" + LINES.replace("\n", "\r\n\r\n"),
        LINES.replace("\n", "\r"),
        LINES.replace("\n", ",\n"),
        LINES.replace("\n", ""),
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        json.dumps(PANELS),
        json.dumps(PANELS, indent=2),
        json.dumps(PANELS, indent=0),
        "[\n" + ",\n".join(LINES.splitlines()) + "\n]",
        "\n".join(json.dumps(panel, indent=2) for panel in PANELS),
    ],
)
def test_every_layout_gives_the_same_panels(content):
    assert [(item.id, outputs(item)) for item in read(content)] == [("a", PANELS[0]["answers"]), (2, [{"x": [1]}])]


@pytest.mark.parametrize(
    "content",
    [
        '["4", "5"]',
        '[{"output": "4"}, {"output": "5"}]',
        '[\n"4",\n{"output": "5"}\n]',
        '{"answers": [\n{"output": "4"},\n{"output": "5"}\n]}',
    ],
)
def test_a_list_of_answers_is_one_panel(content):
    assert [outputs(item) for item in read(content)] == [["4", "5"]]


def test_answers_to_different_tasks_are_not_one_panel():
    items = read('[{"task": "x", "output": "4"}, {"task": "y", "output": "5"}]')
    assert [(item.data.task, outputs(item)) for item in items] == [("x", ["4"]), ("y", ["5"])]
    [item] = read('["4", {"task": "x", "output": "4"}, {"task": "y", "output": "5"}]')
    assert "task: differs" in item.error
    [item] = read(json.dumps(["stray", *({"doc": doc, "output": "4"} for doc in "aabb")]))
    assert "doc: differs" in item.error


@pytest.mark.parametrize("between", [",", ",\n"])
@pytest.mark.parametrize(
    "bad", ['{"id": "bad", "answers": ["4"]', '{"id": "bad", "answers": ["4"}', '{"id": "bad", "answers": "4"]}']
)
def test_an_unbalanced_item_of_an_array_spoils_only_itself(bad, between):
    items = read("[" + between.join([GOOD.decode(), bad, GOOD.decode(), GOOD.decode()]) + "]")
    assert [(item.id, bool(item.error)) for item in items] == [("good", False), ("bad", True), *[("good", False)] * 2]


@given(st.integers(0, 31), st.sampled_from([",", ",\n"]))
def test_whatever_character_an_item_loses_later_items_are_read_or_said_to_be_lost(at, between):
    good = GOOD.decode().strip()
    last = good.replace("good", "last")
    items = read("[" + between.join([good, good[:at] + good[at + 1 :], last]) + "]")
    assert any(item.data and item.id == "last" for item in items) or any(
        re.search("no item after it was read|not read", item.error or "") for item in items
    )


BAD_ITEMS = {
    "key": (b'{"id": "bad", "answers": ["4"], "answers": ["5"]}', "'answers' is given more than once"),
    "bytes": (b'{"id": "bad", "answers": ["caf\xe9"]}', "not valid text"),
    "syntax": (b'{"answers": [{"id": "inner"} oops], "id": "bad"}', "not valid JSON"),
    "deep": (b'{"id": "bad", "answers": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", "limit of 100"),
    "digits": (b'{"id": "bad", "answers": [' + b"9" * 5000 + b"]}", "too many digits"),
    "weight": (b'{"id": "bad", "answers": [{"output": 1, "weight": -1}]}', "answers[0].weight"),
}


@pytest.mark.parametrize("kind", BAD_ITEMS)
@pytest.mark.parametrize(
    ("layout", "line"), [(b"BAD\nGOOD", 1), (b"GOODBAD\nGOOD", 2), (b"[\nBAD,\nGOOD]", 2), (b"[GOOD,BAD,GOOD]", 2)]
)
def test_a_bad_item_spoils_only_itself(kind, layout, line):
    bad, cause = BAD_ITEMS[kind]
    items = read(layout.replace(b"GOOD", GOOD).replace(b"BAD", bad))
    [failed] = [item for item in items if item.error]
    assert (failed.id, failed.line) == ("bad", line)
    assert failed.error.startswith(f"line {line}: ")
    assert cause in failed.error
    assert [item.id for item in items if item.data] == ["good"] * layout.count(b"GOOD")


@pytest.mark.parametrize("first", [b"oops", b'{"id": 1, "answers": [', b'{"id": 1,', b'{"a": "cut', b"null", b"[[[["])
@pytest.mark.parametrize("following", [1, 3])
def test_a_broken_first_line_is_still_json_lines(first, following):
    failed, *rest = read(first + b"\n" + GOOD * following)
    assert failed.error.startswith("line 1: ")
    assert [item.id for item in rest] == ["good"] * following


def test_an_oversized_line_is_skipped():
    failed, good = read(b'{"id": "big", "task": "' + b"x" * MAX_ITEM_CHARACTERS + b'"}\n' + GOOD)
    assert (failed.id, good.id, good.line) == ("big", "good", 2)
    assert "longer than the limit" in failed.error


def test_a_document_error_names_its_own_line():
    [item] = read('{\n  "id": "q",\n  "answers": ["4" "5"]\n}')
    assert (item.id, item.error[:7]) == ("q", "line 3:")


@pytest.mark.parametrize("cut", [1, 5])
def test_a_cut_off_array_says_so(cut):
    items = read(json.dumps(PANELS)[:-cut])
    assert items[0].data
    assert "closed" in items[-1].error


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (" \n", "empty"),
        ("[]", "no items"),
        ("Dear reader", "not JSON"),
        (b"PK\x03\x04\x14\x00", "damaged or cut off"),
        ('```json\n[{"id": 1, "output": "4"}]\n```', "code fences"),
        ('```json\n{\n"answers": ["4"]\n}\n```', "code fences"),
    ],
)
def test_an_unreadable_file_is_refused(content, cause):
    with pytest.raises(UsageError, match=cause):
        read(content)


@pytest.mark.parametrize("content", [GOOD * 50_000, b"[\n" + b",".join([GOOD] * 50_000) + b"]"], ids=["lines", "array"])
def test_items_come_before_the_file_is_read(content):
    stream = io.BytesIO(content)
    assert next(read_panels(stream)).id == "good"
    assert stream.tell() < len(content) / 10


def test_items_need_not_be_panels(tmp_path):
    path = tmp_path / "claims.csv"
    path.write_text('\n{"id": 7, "agent_output": "x"}\n')
    assert [(item.line, item.id, item.data["agent_output"]) for item in read_items(path)] == [(2, 7, "x")]


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('"\\[]{},\n é'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('"\\{a'), inner, max_size=3),
    max_leaves=8,
)


@given(st.lists(json_values, max_size=4), st.integers(1, 9), st.sampled_from([None, 1]))
def test_where_the_pieces_break_never_matters(values, size, indent):
    text = json.dumps(values, indent=indent)
    items = list(read_json_document(text[start : start + size] for start in range(0, len(text), size)))
    assert [item.data for item in items] == values
    assert repr(items) == repr(list(read_json_document([text])))
