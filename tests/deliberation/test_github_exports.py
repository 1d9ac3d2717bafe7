"""Invented discussions, in the shapes of GitHub's GraphQL and REST APIs."""

import json
import random

import pytest

import moot

QUESTION = "Should we adopt Postgres for billing?"
SIGNAL = "[CONSENSUS] Adopt Postgres for billing.\nConfidence: high"
OBJECTION = "The migration would take the invoices offline for a day."
DISSENT = f"[DISSENT] {OBJECTION}"
ANSWER = "The migration uses replication, so invoices are never offline."


def comment(login, body, key="body", **more):
    return {"author": login and {"login": login}, key: body, **more}


def backers(key="body"):
    return [comment(f"agent-{n}", SIGNAL, key, id=f"C{n}") for n in range(5)]


def response(comments, **more):
    thread = {"number": 7, "title": QUESTION, "body": "Discuss.", "category": {"name": "Ideas"}, "comments": comments}
    return {"data": {"repository": {"discussion": thread | more}}}


def converge(source):
    return moot.converge(source, QUESTION, min_channels=1)


def codes(*more, **connection):
    return converge(response({"nodes": [*backers(), *more], **connection})).missing_codes


def as_nodes(nodes):
    return {"nodes": nodes}


def as_edges(nodes):
    return {"edges": [{"cursor": "x", "node": node} for node in nodes]}


def as_both(nodes):
    return as_edges(nodes) | {"nodes": [{"url": "x"} for _ in nodes], "totalCount": len(nodes)}


@pytest.mark.parametrize("key", ["body", "bodyText", "body_text"])
@pytest.mark.parametrize("listed", [as_nodes, as_edges, as_both, list])
def test_signals_and_a_nested_dissent_are_read_in_every_shape(listed, key):
    def export(*replies):
        comments = listed([*backers(key), comment("x", "Hm.", key, replies=listed(list(replies)))])
        thread = response(comments)["data"]["repository"]["discussion"]
        return {"data": {"rateLimit": {"cost": 1}, "anyAlias": {"discussions": listed([thread])}}}

    assert converge(export()).resolved
    assert converge(export(comment("wary", DISSENT, key))).missing_codes == ("unanswered_dissent",)


@pytest.mark.parametrize(
    "export",
    [
        [*backers(), comment("x", "Hm.", replies=[comment("wary", DISSENT)])],
        {"discussions": backers(), "posts": [comment("wary", DISSENT)]},
        {"message": "OK", "data": [*backers(), comment("wary", DISSENT, "text")]},
        response(backers(), reviews=as_nodes([comment("wary", DISSENT)])),
        response(backers(), reviewThreads=as_nodes([{"comments": as_nodes([comment("wary", DISSENT)])}])),
        response([*backers(), comment("wary", "", bodyText=DISSENT)]),
        response([*backers(), comment("wary", f"Look:\n```\n    {DISSENT}", "bodyText")]),
    ],
)
def test_a_dissent_is_found_wherever_it_lies(export):
    assert [each.agent for each in converge(export).dissent] == ["wary"]


@pytest.mark.parametrize(
    ("more", "connection", "code"),
    [
        ([], {"pageInfo": {"hasNextPage": True}}, "more_pages"),
        ([], {"pageInfo": {"hasNextPage": False, "hasPreviousPage": True}}, "more_pages"),
        ([comment("x", "Hm.")] * 95, {}, "more_pages"),
        ([comment("x", "Hm.", replies={"nodes": [], "pageInfo": {"hasNextPage": True}})], {}, "more_pages"),
        ([], {"totalCount": 6}, "missing_posts"),
        ([None], {}, "missing_posts"),
        ([comment("x", "Hm.", replies={"totalCount": 1})], {}, "missing_posts"),
        ([comment("x", "Hm.", replies={"nodes": None})], {}, "missing_posts"),
        ([comment("x", "Hm.", replies=as_edges([None]))], {}, "missing_posts"),
        ([comment("x", None)], {}, "missing_text"),
        ([comment("x", f"<p>{DISSENT}</p>", "bodyHTML")], {}, "missing_text"),
        ([comment("x", DISSENT, "markdown")], {}, "missing_text"),
        ([{}], {}, "missing_text"),
    ],
)
def test_an_incomplete_export_does_not_resolve(more, connection, code):
    assert codes(*more, **connection) == (code,)


def test_gaps_outside_the_comments_are_named_too():
    whole = response(backers())
    thread = whole["data"]["repository"]["discussion"]
    exports = {
        "says 'Timed out'": whole | {"errors": [{"message": "Timed out"}]},
        "says 'Rate limit'": [whole, {"message": "Rate limit", "documentation_url": "x"}],
        "posts.discussions has a next page": {"discussions": {"nodes": [thread], "pageInfo": {"hasNextPage": True}}},
        "posts.nodes[1] is null": {"nodes": [thread, None]},
        "discussion is null": [whole, {"data": {"repository": {"discussion": None}}}],
        "has 5 of its 9 comments": thread | {"comment_count": 9},
        "lacks the text of posts: posts.": {key: value for key, value in thread.items() if key != "body"},
    }
    for named, export in exports.items():
        [sentence] = converge(export).missing
        assert named in sentence


def test_what_is_no_gap():
    deleted = comment(None, "", deletedAt="2026-03-15T10:00:00Z", replies={"totalCount": 0})
    liked = comment("x", "Hm.", reactions={"totalCount": 9, "nodes": [{"content": "HEART"}]}, replyTo={"id": "C0"})
    assert codes(deleted, liked, totalCount=7, pageInfo={"hasNextPage": False, "hasPreviousPage": False}) == ()


def pages_of(comments, size, *, counted):
    starts = range(0, len(comments), size)
    return [
        response(
            {
                "nodes": comments[at : at + size],
                "pageInfo": {"hasNextPage": at != starts[-1], "hasPreviousPage": at > 0},
            }
            | ({"totalCount": len(comments)} if counted else {})
        )
        for at in starts
    ]


@pytest.mark.parametrize("counted", [True, False])
def test_pages_are_complete_together(tmp_path, counted):
    pages = pages_of(backers() + [comment("x", "Hm.", id=f"X{n}") for n in range(7)], 1, counted=counted)
    (tmp_path / "folder").mkdir()
    for number, page in enumerate(pages, 1):
        (tmp_path / "folder" / f"page-{number}.json").write_text(json.dumps(page))
    (tmp_path / "joined").write_text("".join(map(json.dumps, pages)))
    (tmp_path / "lines").write_text("\n".join(map(json.dumps, pages)))
    (tmp_path / "indented").write_text("\n".join(json.dumps(page, indent=2) for page in pages))
    (tmp_path / "array").write_text(json.dumps(pages))
    (tmp_path / "backwards").write_text(json.dumps(pages[::-1]))
    for path in tmp_path.iterdir():
        assert converge(path).missing == (), path.name
    assert converge(pages[:-1]).missing_codes == ("more_pages",)


def test_counted_pages_resolve_only_if_every_one_is_there():
    pages = pages_of(backers() + [comment("x", "Hm.", id=f"X{n}") for n in range(7)], 3, counted=True)
    for seed in range(30):
        chosen = random.Random(seed).choices(range(4), k=6)
        assert converge([pages[at] for at in chosen]).resolved == (len(set(chosen)) == 4)


def test_further_replies_may_be_asked_for_by_id():
    first = {"nodes": [comment("wary", DISSENT, id="R1")], "totalCount": 2}
    export = [response([*backers(), comment("x", "Hm.", id="X", replies=first)])]
    assert "missing_posts" in converge(export).missing_codes
    rest = {"nodes": [comment("x", ANSWER, id="R2")], "totalCount": 2}
    assert converge([*export, {"data": {"node": {"id": "X", "replies": rest}}}]).resolved


def test_rest_comments_join_their_issue():
    issue = {"number": 7, "node_id": "I", "title": QUESTION, "body": None, "comments": 5, "category": {"name": "Ideas"}}
    comments = [
        {"id": n, "node_id": f"N{n}", "user": {"login": f"agent-{n}"}, "body": SIGNAL, "issue_url": "/o/r/issues/7"}
        for n in range(5)
    ]
    result = converge([issue, comments])
    assert (result.resolved, result.signals[0].discussion) == (True, 7)
    assert converge([issue | {"comments": 6}, comments, comments]).missing_codes == ("missing_posts",)


@pytest.mark.parametrize(
    "mark", [{"isMinimized": True}, {"minimizedReason": "spam"}, {"minimized": {"reason": "SPAM"}}]
)
def test_a_hidden_post_cannot_help_to_resolve(mark):
    result = converge(response([*backers()[:4], comment("x", SIGNAL, **mark)]))
    assert (result.missing_codes, result.signals[-1].reason) == (("few_agents",), "a moderator has hidden it")
    dissent = comment("wary", DISSENT)
    assert codes(dissent, comment("x", ANSWER, isMinimized=False, minimizedReason=None)) == ()
    for posts in (
        [dissent | mark],
        [dissent, comment("x", ANSWER, **mark)],
        [dissent, comment("wary", "[WITHDRAW]", **mark)],
    ):
        assert codes(*posts) == ("unanswered_dissent",)


@pytest.mark.parametrize("login", [None, "ghost"])
def test_one_deleted_account_does_not_clear_anothers_dissent(login):
    assert codes(comment(login, DISSENT), comment(login, SIGNAL)) == ("unanswered_dissent",)


@pytest.mark.parametrize(
    "text",
    [
        f"{SIGNAL}\nThat is nonsense.",
        "[CONSENSUS] Adopt Postgres\nNot so fast.",
        "I will never post this:\n[CONSENSUS] Billing should run on Postgres.",
    ],
)
def test_a_quotation_that_lost_its_marks_is_no_signal(text):
    result = converge(response([*backers()[:4], comment("x", text, "bodyText")]))
    assert result.missing_codes == ("markdown_lost", "few_agents")


def test_plain_text_keeps_its_paragraphs_and_bylines_and_a_quotation_is_no_answer():
    text = "— ann\nI have read it all.\n[CONSENSUS] Adopt Postgres for billing.\nThanks, all."
    result = moot.converge([comment("bot", text, "bodyText")], QUESTION, relays=["bot"])
    assert (result.agents, result.synthesis) == (("ann",), "Adopt Postgres for billing.")
    quoting = comment("x", f"{OBJECTION}\nLovely weather today, but windy.", "bodyText")
    assert codes(comment("wary", DISSENT), quoting) == ("unanswered_dissent",)


def test_what_cannot_be_read_is_refused_with_its_cause():
    with pytest.raises(moot.UsageError, match="Bad credentials"):
        converge({"data": None, "errors": [{"message": "Bad credentials"}]})
    with pytest.raises(moot.InputError, match="should be a list of comments"):
        converge(response({"first": comment("wary", DISSENT)}))
    nested = comment("x", "Hm.")
    for _ in range(100):
        nested = comment("x", "Hm.", replies=[nested])
    with pytest.raises(moot.InputError, match="nested deeper"):
        converge(nested)


@pytest.mark.parametrize("change", [{}, {"body": "Edited."}, {"author": None}])
def test_a_repeated_comment_does_not_fill_a_count(change):
    again = backers()[0] | change
    assert "missing_posts" in codes(again, totalCount=6)
    assert "missing_posts" in converge(response([*backers(), again], commentCount=6)).missing_codes


def test_like_comments_with_no_id_each_count():
    assert codes(comment("x", "+1"), comment("x", "+1"), totalCount=7) == ()
