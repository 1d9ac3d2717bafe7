"""Every discussion here is invented."""

import json
import random

import pytest

import moot
from moot.cli import main
from moot.deliberation.markup import byline, tags_in

QUESTION = "Should we adopt Postgres for billing?"
CHANNELS = ["code", "ops", "finance"]
ADOPT = "Adopt Postgres for billing."


def post(agent, body, n=0, **more):
    return {"author": agent, "channel": CHANNELS[n % 3], "title": QUESTION, "body": body, **more}


def signals(texts, confidence="high"):
    return [post(f"agent-{n}", f"[CONSENSUS] {text}\n\nConfidence: {confidence}", n) for n, text in enumerate(texts)]


def converge(posts, **settings):
    return moot.converge(posts, QUESTION, **settings)


@pytest.mark.parametrize(
    "body",
    [
        "I will not post [CONSENSUS] on Postgres yet",
        "I will not post\n[CONSENSUS] about this",
        "> [CONSENSUS] Adopt it",
        "- [CONSENSUS] Adopt it",
        "1. [CONSENSUS] Adopt it",
        "`[CONSENSUS]` Adopt it",
        "```\n[CONSENSUS] Adopt it\n```",
        "\\[CONSENSUS\\] Adopt it",
        "# [CONSENSUS] Adopt it",
        "| a |\n|---|\n| [CONSENSUS] Adopt it |",
        "<!--\n[CONSENSUS] Adopt it\n-->",
        "~~[CONSENSUS] Adopt it~~",
        "**[CONSENSUS] signals:** 4 so far",
        "[CONSENSUS] is premature here.",
    ],
)
def test_a_mention_is_no_signal(body):
    assert tags_in(body) == ()


@pytest.mark.parametrize(
    ("body", "confidence", "refs"),
    [
        ("[CONSENSUS] Adopt it.", "medium", ()),
        ("**[CONSENSUS]** Adopt it.\n\n**Confidence:** low", "low", ()),
        ("**[CONSENSUS] Adopt it.**\nConfidence: **high**.\nBuilds on: #12, #15", "high", (12, 15)),
        ("Audit #24 said [CONSENSUS] is near.\n\n[consensus]: Adopt it.\n---", "medium", ()),
        ("**[CONSENSUS] (Confidence: high)**\r\n\r\nAdopt it.\r\n\r\nMore prose.", "high", ()),
        ("[CONSENSUS] Adopt it. Confidence: medium-high", "medium", ()),
        ("[CONSENSUS] Adopt it.\n**Confidence level**: Very high", "high", ()),
        ("[CONSENSUS] Adopt it.\nConfidence: 9/10", "high", ()),
    ],
)
def test_markdown_does_not_break_a_signal(body, confidence, refs):
    assert [tagged[:4] for tagged in tags_in(body)] == [("consensus", "Adopt it.", confidence, refs)]


@pytest.mark.parametrize(
    "body",
    [
        "*[DISSENT]* Too slow.",
        "***[DISSENT] Too slow.***",
        "[**DISSENT**] Too slow.",
        "## [DISSENT] Too slow.",
        "- **[DISSENT]** Too slow.",
        "**Signal:** [DISSENT] Too slow.",
        "\\[DISSENT\\] Too slow.",
        "[DISSENT: Too slow.]",
        "\u200b[DISSENT] Too slow.",
        "> Adopt it.\n[DISSENT] Too slow.",
        "\x1b[31m[DISSENT] Too slow.\x1b[0m",
        "\xa0[DISSENT]\xa0Too\xa0slow.",
    ],
)
def test_an_objection_is_read_however_it_is_dressed(body):
    assert [tagged[:2] for tagged in tags_in(body)] == [("dissent", "Too slow.")]
    assert tags_in(f"```\n{body}\n```") == ()


@pytest.mark.parametrize("line", ["*— **Ann_1***", "*--- **Ann_1***", "*\\u2014 **Ann_1***", "*Posted by **Ann_1***"])
def test_bylines(line):
    assert byline(f"{line}\n\nHello") == "Ann_1"


def test_differently_worded_agreement_resolves():
    texts = [ADOPT, "Postgres, for billing.", "Move billing to Postgres because it needs transactions."]
    result = converge(signals([*texts, "Billing should run on Postgres.", "We should use Postgres for billing."]))
    assert (result.resolved, result.missing, result.signal_count, result.score) == (True, (), 5, 90)


@pytest.mark.parametrize(
    ("posts", "missing"),
    [
        (signals(["Adopt Postgres"] * 2 + ["Never adopt Postgres"] * 3), "3 of the 5 agents"),
        ([each | {"author": "solo"} for each in signals([ADOPT] * 5)], "1 of the 5 agents"),
        (signals([ADOPT] * 12, "low"), "mean confidence is 30%"),
        ([each | {"channel": "code"} for each in signals([ADOPT] * 5)], "1 of the 3 channels"),
        (signals([ADOPT] * 5 + ["Adopt MySQL for billing."] * 5), "5 of the 10"),
        (signals(["Both sides have merit, and we need a balanced approach."] * 5), "platitude"),
        (signals(["We must decide whether to adopt Postgres for billing."] * 5), "restates"),
        ([*signals([ADOPT] * 5), post("agent-0", "[WITHDRAW]")], "4 of the 5 agents"),
        (signals([ADOPT] * 4 + [f"~~{ADOPT}~~"]), "4 of the 5 agents"),
        (signals([ADOPT] * 4 + ["Some people say we should adopt Postgres for billing."]), "4 of the 5 agents"),
        (signals([ADOPT] * 4 + ["Adopt Postgres for billing only if the audit passes."]), "4 of the 5 agents"),
        (signals([ADOPT] * 4 + [f"{ADOPT}\n\nConditions:\n- Only if the audit passes."]), "4 of the 5 agents"),
        (signals([ADOPT] * 4 + ["Adopt Postgres for billing?"]), "4 of the 5 agents"),
        (signals([ADOPT] * 4 + [f"{ADOPT} Actually, no: use MySQL."]), "4 of the 5 agents"),
        (signals(["We have not yet agreed on Postgres, and need more benchmarks."] * 5), "nothing is decided"),
        ([each | {"title": "Lunch"} for each in signals(["Order pizza on Fridays."] * 5)], "No [CONSENSUS]"),
        ([each | {"title": ""} for each in signals(["Order pizza on Fridays."] * 5)], "about the question"),
    ],
)
def test_what_does_not_resolve(posts, missing):
    result = converge(posts)
    assert not result.resolved
    assert missing in " ".join(result.missing)


def test_short_answers_need_no_title_and_a_lead_in_is_read_on():
    def untitled(texts):
        posts = [each | {"title": ""} for each in signals(texts)]
        return moot.converge(posts, "Which database should billing use?")

    texts = ["Use Postgres.", "Postgres.", "Postgres is the best choice.", "Postgres, because it has row locks."]
    assert untitled([*texts, "Use Postgres for billing, since the team knows it."]).resolved
    assert not untitled([*texts, "Postgres is not the best choice."]).resolved
    picks = [f"I have picked a database for billing.\n\n{name}." for name in ["Postgres"] * 3 + ["MySQL"] * 2]
    assert [len(camp.agents) for camp in untitled(picks).camps] == [3, 2]


def test_a_vague_synthesis_does_not_join_two_rivals():
    texts = ["Move billing to a new database."] * 3 + ["Move billing to Postgres.", "Move billing to MySQL."]
    assert not converge(signals(texts)).resolved


@pytest.mark.parametrize("text", ["Yes.", "No.", "We agree: adopt Postgres.", "Postgres, as the ledger needs locks."])
def test_a_short_answer_is_no_platitude(text):
    assert converge(signals([text] * 5)).resolved


def test_a_dissent_blocks_until_another_agent_answers_it():
    posts = [*signals([ADOPT] * 5), post("wary", "[DISSENT] The migration would take the invoices offline for a day.")]
    for evasion in (
        "Lovely weather in the office today.",
        "@wary thanks",
        "I reproduced it: the migration took invoices offline for a whole day in staging.",
        "Nobody has answered the point about the migration taking invoices offline.",
        "Would the migration really take our precious invoices offline?",
        "@wary see you at lunch tomorrow, the canteen has soup",
        "I agree with wary: the migration taking invoices offline is a serious problem for customers.",
    ):
        assert "dissent of wary" in converge([*posts, post("agent-1", evasion)]).missing[0]
    assert not converge([*posts, post("wary", "The migration of invoices offline worries me still more.")]).resolved
    answer = post("agent-1", "The migration uses replication, so invoices are never offline.")
    result = converge([*posts, answer])
    assert (result.resolved, result.dissent[0].answered) == (True, True)


def signed(name, body, n=0, account="Mallory"):
    return post(account, f"*— **{name}***\n\n{body}\n\nConfidence: high", n)


@pytest.mark.parametrize("others", [0, 2, 6])
@pytest.mark.parametrize(("account", "agent"), [("Mallory", "mallory"), (None, "unknown")])
def test_a_byline_counts_only_from_a_named_relay(others, account, agent):
    posts = [signed(f"fake-{n}", f"[CONSENSUS] {ADOPT}", n, account) for n in range(5)] + [post("bo", "Hm.")] * others
    alone = converge(posts)
    assert (alone.resolved, alone.agents, alone.ignored_bylines) == (False, (agent,), {agent: 5})
    assert f"--relays {agent} " in alone.notes[0]
    other = converge(posts, relays=["bo"])
    assert (other.agents, f"--relays bo,{agent} " in other.notes[0]) == ((agent,), True)
    relayed = converge(posts, relays=[agent.title()])
    assert (relayed.resolved, relayed.notes, relayed.ignored_bylines) == (True, (), {})


def test_the_command_names_the_flag_that_believes_bylines(tmp_path, capsys):
    posts = [signed(f"fake-{n}", f"[CONSENSUS] {ADOPT}", n) for n in range(5)]
    (path := tmp_path / "posts.json").write_text(json.dumps(posts))
    command = ["converge", str(path), "--question", QUESTION, "--must-resolve"]
    assert main(command) == 3
    assert "--relays mallory" in " ".join(capsys.readouterr().out.split())
    assert [main([*command, *flags]) for flags in (["--relays", "mallory"], ["--no-relays"])] == [0, 3]


@pytest.mark.parametrize("later", ["[WITHDRAW]", f"[CONSENSUS] {ADOPT}"])
def test_an_ignored_byline_does_not_clear_another_writers_dissent(later):
    posts = [*signals([ADOPT] * 5), signed("wary", "[DISSENT] The migration would take invoices offline.")]
    assert converge([*posts, signed("keen", later)]).missing_codes == ("unanswered_dissent",)
    assert converge([*posts, signed("wary", later)]).resolved


def test_an_empty_post_is_named_and_a_missing_text_blocks():
    empty = converge([*signals([ADOPT] * 5), post("mute", "")])
    assert (empty.resolved, empty.notes) == (True, ("1 of the posts had an empty body, by mute.",))
    for lost in (None, float("nan")):
        assert converge([*signals([ADOPT] * 5), post("mute", lost)]).missing_codes == ("missing_text",)


def test_where_the_synthesis_came_from():
    text = "Adopt Postgres: the ledger needs row locks, and replicas keep invoices online."
    ideas = [post("a", "The ledger needs row locks."), post("b", "Replicas keep invoices online.")]
    assert converge(ideas + signals([text])).draws_on == "several_posts"
    assert converge([post("a", text), *signals([text])]).draws_on == "one_post"


def test_the_order_of_signals_changes_nothing():
    posts = signals([ADOPT, "Postgres, for billing.", "Never adopt Postgres", "Adopt MySQL for billing.", ADOPT])
    camps = {converge(random.Random(seed).sample(posts, 5)).camps for seed in range(4)}
    assert len(camps) == 1


def test_every_shape_gives_the_same_result(tmp_path):
    time, body = "2026-03-15T10:00:00Z", f"[CONSENSUS] {ADOPT}\n\nConfidence: high\nBuilds on: #1, #99"
    padding = [{"body": "Hm.", "author": {"login": "x"}, "createdAt": time}] * 20
    nodes, cache = [], []
    for n in range(5):
        reply = {"replies": {"nodes": [{"body": body, "author": {"login": f"agent-{n}"}}]}}
        thread = {"number": n + 1, "title": QUESTION, "body": "Open."}
        comments = {"nodes": [*padding, padding[0] | reply]}
        nodes.append(thread | {"category": {"name": CHANNELS[n % 3].title()}, "comments": comments})
        comment = {"login": f"agent-{n}", "created_at": time, "body": body}
        cache.append(thread | {"category_slug": CHANNELS[n % 3], "comment_authors": [comment]})
    (tmp_path / "threads").mkdir()
    for thread in cache:
        (tmp_path / "threads" / f"{thread['number']}.json").write_text(json.dumps(thread, indent=2))
    (tmp_path / "nodes.json").write_text(json.dumps({"data": {"repository": {"discussions": {"nodes": nodes}}}}))
    (tmp_path / "cache.json").write_text(json.dumps({"_meta": {}, "discussions": cache}))
    rows = "".join(f'{n + 1};agent-{n};{CHANNELS[n % 3]};15.03.2026 10:00;"{body}"\n' for n in range(5))
    (tmp_path / "posts.csv").write_text(f"\ufeffOur forum\nThread;Agent;Channel;Created At;Body\n{rows}")
    for name in ("threads", "nodes.json", "cache.json", "posts.csv"):
        result = converge(tmp_path / name, since="2026-03-15")
        assert (result.resolved, result.score, result.signals[0].unknown_refs) == (True, 90, (99,)), name
        assert converge(tmp_path / name, since="2026-03-16").signals[0].reason == "it is older than the question"


def test_bad_input_names_its_place(tmp_path, capsys):
    (path := tmp_path / "posts.jsonl").write_text('{"body": "Hi"}\n{"body": "Ho", "created": "03/04/2026"}\n')
    assert main(["converge", str(path), "--question", QUESTION]) == 2
    assert "line 2: created: '03/04/2026' could be more than one date" in capsys.readouterr().err
