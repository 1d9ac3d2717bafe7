"""Scripted seats answer what a deliberation asks them. The question and the replies are invented."""

import json
from pathlib import Path

import pytest

import moot
from moot.cli import main

QUESTION = "Should billing use Postgres or MongoDB?"
DRAFT = "Use Postgres, since the ledger needs row locks, and replicas keep invoices online."
BACKS = "[CONSENSUS] P1\nConfidence: high"
OBJECTS = "[DISSENT] The migration would take a whole weekend."


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_HOME", str(tmp_path / "home"))


def seat(*signals, blind="Postgres", view="The ledger needs row locks.", challenge=None, log=None):
    """Its replies from frame 5 on; the last repeats. None is a failure."""

    def reply(prompt):
        if log is not None:
            log.append(prompt)
        fixed = {
            "blind": blind,
            "diverge": view,
            "synthesise": view,
            "draft": f"Draft: {DRAFT}",
            "challenge": challenge,
        }
        said = fixed.get(prompt.phase) or signals[min(prompt.frame - 5, len(signals) - 1)]
        return said.format(
            objection="".join(each["post"] for each in (prompt.context or {}).get("open_objections", []))
        )

    return reply


def deliberate(*seats, **settings):
    panel = [moot.Seat(id=f"s{n}", model=f"model-{n}", function=each) for n, each in enumerate(seats)]
    return moot.deliberate(panel, QUESTION, **settings)


def test_the_draft_is_put_to_the_panel_and_names_its_sources():
    result = deliberate(seat(BACKS), seat(BACKS, view="Replicas keep invoices online."), seat(BACKS))
    assert (result.resolved, result.synthesis, result.convergence.draws_on) == (True, DRAFT, "several_posts")
    assert [(each.number, each.origin) for each in result.positions] == [(1, "draft")]
    assert {source.agent for source in result.sources} == {"s0", "s1"}
    assert moot.converge(result.transcript) == result.convergence


def test_seats_are_told_the_conditions_the_score_and_what_is_missing():
    log = []
    deliberate(seat(BACKS, log=log), seat("Missing: a load test.", blind="MongoDB"), seat(BACKS), frames=6)
    prompt = log[-1]
    assert prompt.context["positions"] == {"P1": DRAFT, "P2": "MongoDB"}
    assert prompt.context["still_missing"][0] == "The leading camp has 2 of the 3 agents needed."
    assert all(part in prompt for part in ("a load test.", "of 100", "more than one channel", "platitude", "Missing:"))
    assert "Be the last to agree" in prompt.charter and "to agree" not in log[1].charter


@pytest.mark.parametrize(
    ("reply", "position"),
    [
        ("**[CONSENSUS] P1**", 1),
        ("[CONSENSUS] P1, because we already know how to run it.", 1),
        ("[CONSENSUS] Position 2", 2),
        ("[CONSENSUS] Billing should run on Postgres.", 1),
        ("[CONSENSUS] NEW: Use Postgres.", 3),
        ("[CONSENSUS] P7", None),
        ("[CONSENSUS] P1: use MongoDB for billing.", None),
        ("[CONSENSUS] P1, but only if the audit passes.", None),
        ("[CONSENSUS] P1 or P2", None),
        ("- **My signal:** [CONSENSUS] P1", 1),
        ("[CONSENSUS] P1\n\nMy support is conditional: the load test must pass.", None),
        (f"- **{OBJECTS}**\n\nWith a plan, I would say:\n[CONSENSUS] P1", None),
        (f"{OBJECTS}\n\n[CONSENSUS] P1", None),
    ],
)
def test_what_a_seat_backs(reply, position):
    result = deliberate(seat(BACKS), seat(BACKS), seat(reply, blind="MongoDB"), frames=5, contrarian=False)
    assert (result.frames[-1].stances["s2"].position, result.resolved) == (position, position == 1)


def test_support_lapses_unless_it_is_renewed():
    result = deliberate(*[seat(BACKS, "Let me think about that.")] * 2, seat(BACKS, BACKS, challenge=OBJECTS), frames=6)
    assert (result.resolved, result.convergence.agents) == (False, ("s2",))
    assert result.convergence.signals[0].reason == "it was not renewed in the last frame"


def test_seats_that_fall_silent_make_no_majority():
    rivals = [seat("[CONSENSUS] P2", None, blind="MongoDB")] * 3
    result = deliberate(seat(BACKS), seat(BACKS), *rivals, frames=6, min_agents=2, min_channels=1, contrarian=False)
    assert result.convergence.missing_codes == ("no_majority",)


ANSWERED = "{objection}: answered, because a dry run on a copy took only two hours.\n"


@pytest.mark.parametrize(
    ("rulings", "resolved"),
    [
        ([ANSWERED, ANSWERED, "{objection}: stands\n"], True),
        ([ANSWERED, "{objection}: stands\n", ""], False),
        (["{objection}: answered\n"] * 3, False),
        (["{objection}: answered, because the rest of us all agree on this.\n"] * 3, False),
        (["{objection}: answered, because it is a valid concern, and a weekend would breach the SLA.\n"] * 3, False),
    ],
)
def test_seats_say_whether_an_objection_stands(rulings, resolved):
    backers = [seat(BACKS, ruling + BACKS) for ruling in rulings]
    result = deliberate(*backers, seat(BACKS, "{objection}: stands", challenge=OBJECTS), min_agents=3, frames=6)
    assert (result.resolved, len(result.frames), result.minority_report[0].answered) == (resolved, 6, resolved)


def test_an_objection_that_all_say_stands_is_not_cleared_by_backing():
    result = deliberate(*[seat(BACKS, "**{objection}:** Stands.\n" + BACKS, challenge=OBJECTS)] * 3, frames=6)
    assert result.convergence.missing_codes == ("unanswered_dissent",)


def test_a_steadfast_panel_is_safer_than_one_that_collapses():
    defers = f"{BACKS}\nFirst answer: changed\nChanged because: #9 is compelling, and I am happy to align."
    steadfast = deliberate(*[seat(f"{BACKS}\nFirst answer: kept", view=f"Locks matter, {n}.") for n in range(5)])
    collapsed = deliberate(seat(BACKS), *[seat(defers, blind="MongoDB")] * 4)
    assert [move.moved for move in steadfast.moves] == [False] * 5
    assert steadfast.false_consensus_risk in ("low", "medium") and collapsed.false_consensus_risk == "high"
    assert [(move.moved, move.reason, bool(move.deference)) for move in collapsed.moves[1:]] == [(True, None, True)] * 4


def test_a_stalled_run_stops_and_says_why(tmp_path):
    seats = [seat(BACKS), seat(BACKS), seat("[CONSENSUS] P2", blind="MongoDB")]
    first, again = (deliberate(*seats, frames=20, transcript=tmp_path / "run.jsonl") for _ in range(2))
    assert (first.stopped, len(first.frames), again.turns) == ("stalled", 7, first.turns)
    assert first.reasons[0] == "It stalled: no seat moved in 3 frames, with s0, s1 behind P1; s2 behind P2."


@pytest.mark.parametrize("threshold", [{"min_agents": 4}, {"min_channels": 3, "channels": ["one", "two"]}])
def test_a_threshold_out_of_reach_is_refused_before_any_call(threshold):
    log = []
    with pytest.raises(moot.UsageError, match="can reach only"):
        deliberate(*[seat(BACKS, log=log)] * 3, **threshold)
    assert not log


def test_the_panel_that_init_writes_can_resolve(tmp_path):
    main(["init", str(tmp_path)])
    assert deliberate(*[seat(BACKS) for _ in moot.Panel.load(tmp_path / "panel.toml").agents]).resolved


def test_an_archetype_may_say_how_readily_it_agrees():
    log, lawyer = [], {"role": "Ask who is liable.", "agrees": "Agree once it is in writing."}
    deliberate(seat(BACKS, log=log), seat(BACKS), archetypes={"lawyer": lawyer})
    assert log[-1].charter.endswith("Ask who is liable. Agree once it is in writing.")
    with pytest.raises(moot.UsageError, match="archetype 'lawyer'"):
        deliberate(seat(BACKS), seat(BACKS), archetypes={"lawyer": {"rule": "Ask."}})


def test_memory_keeps_convictions_and_changes_of_mind_and_shows_those_that_bear(tmp_path):
    moves = f"{BACKS}\nChanged because: a transfer updates two ledger rows at once."
    deliberate(seat(BACKS), seat(moves, blind="MongoDB"), memory=tmp_path)
    assert "I hold: Use Postgres" in (tmp_path / "s0.md").read_text().split("## ")[1]
    assert "Because: a transfer updates" in (tmp_path / "s1.md").read_text().split("## ")[2]
    log = []
    for question in ("Which database should the shop's ledger use?", "Where should we hold the summer party?"):
        moot.deliberate({"s0": seat(log=log), "s1": seat()}, question, frames=1, memory=tmp_path)
    assert ["Postgres" in prompt.context["memory"] for prompt in log if prompt.frame] == [True, False]


def test_a_transcript_of_format_1_resumes(tmp_path):
    lines = Path(__file__).with_name("format-1.jsonl").read_text().splitlines(keepends=True)
    (path := tmp_path / "run.jsonl").write_text("".join(lines[:-3]))
    setup = json.loads(lines[0])
    signal = seat("[CONSENSUS] Billing should use Postgres.\nConfidence: high")
    result = moot.deliberate(dict.fromkeys(setup["cast"], signal), setup["question"], transcript=path, min_agents=2)
    assert result.resolved and moot.converge(path).resolved
    assert path.read_text().startswith("".join(lines[:-3]).replace('"moot_transcript": 1', '"moot_transcript": 2'))
