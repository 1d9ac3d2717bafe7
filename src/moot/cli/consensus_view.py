"""Draw one consensus, or a summary of many. All users' text passes through `excerpt`."""

from collections.abc import Iterable, Sequence
from typing import get_args

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from moot.cli.drawing import BAR_WIDTH, COLOURS, Counts, bar, bullets, card, grid, percent
from moot.cli.gist import Gist
from moot.cli.points_view import points_table
from moot.cli.terminal import excerpt, label
from moot.cli.work_view import WORK_KINDS, differences, headline
from moot.files import Item
from moot.report.outcomes import votes_on_points, why_no_vote, without_a_vote
from moot.report.text import counted, some_names, voices
from moot.types.consensus import Ballot, Cluster, Consensus, Usage
from moot.types.envelope import without_envelope
from moot.types.points import Point
from moot.types.vocabulary import Decision, Risk, Status

_MAX_CLUSTERS = 8
_MAX_NOTES = 6
_MAX_FIELDS = 20
_MAX_RISKIEST = 5
_CHECK_WORDS = {True: ("passed", "green"), False: ("failed", "red"), None: ("no verdict", "dim")}


def draw(item: Item[object], result: Consensus, /, *, ascii_only: bool) -> RenderableType:
    colour = COLOURS[result.decision]
    reasons = bullets(result.reasons, colour, ascii_only)
    colour = "red" if result.stops_the_pipeline else colour
    votes = standings(result, result.points, colour, ascii_only)
    notes = _notes((ballot.agent_id, ballot.note) for ballot in result.ballots if ballot.note)
    usage = [_usage(result.usage)] if result.usage else []
    return card(
        item,
        colour,
        votes,
        *differences(result),
        Text(),
        *_objections(result),
        _verdict(result),
        reasons,
        *notes,
        *usage,
    )


def _usage(usage: Usage) -> Text:
    known = usage.input_tokens is not None and usage.output_tokens is not None
    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out" if known else "tokens unknown"
    cost = "unknown" if usage.cost is None else f"{usage.cost:.6f}".rstrip("0").rstrip(".")
    return Text(f"{counted(usage.calls, 'call')} in {usage.seconds:.1f} s; {tokens}; cost {cost}", "dim")


def _fields(result: Consensus) -> Table:
    """Only the fields on which the agents differ, the disputed ones first."""
    fields = result.fields or {}
    uneven = [path for path, field in fields.items() if field.dissenters or path in result.disputed or field.missing]
    uneven.sort(key=lambda path: path not in result.disputed)
    table = grid(BAR_WIDTH, gap=2)
    for path in uneven[:_MAX_FIELDS]:
        field = fields[path]
        notes = []
        if field.dissenters:
            without_brackets = excerpt(list(field.alternatives), 100)[1:-1]
            notes.append(f"{_names(list(field.dissenters))}: {without_brackets}")
        if field.missing:
            notes.append(f"{_names(list(field.missing))} left it out")
        standing = Text("disputed", "red") if path in result.disputed else Text(percent(field.confidence), "yellow")
        line = Text.assemble((excerpt(path, 60), "bold"), f" = {excerpt(field.value, 60)}  ", ("; ".join(notes), "dim"))
        table.add_row(standing, line)
    if len(uneven) > _MAX_FIELDS:
        table.add_row("", Text(f"and {counted(len(uneven) - _MAX_FIELDS, 'more field')}", "dim"))
    table.add_row(Text("agreed", "green"), f"{len(fields) - len(uneven):,} of {counted(len(fields), 'field')}")
    return table


def _objections(result: Consensus) -> list[RenderableType]:
    table = grid(BAR_WIDTH, gap=2)
    for objection in result.objections[:_MAX_NOTES]:
        said = Text.assemble(
            (excerpt(objection.agent_id, 50), "cyan"), (f': "{excerpt(objection.quote, 500)}"', "italic")
        )
        table.add_row(
            Text("veto" if objection.agent_id in result.vetoed_by else "objection", "red", justify="right"), said
        )
    return [table, Text()] if result.objections else []


def standings(result: Consensus, points: Sequence[Point] | None, winning_colour: str, ascii_only: bool) -> Group:
    votes = _votes(result, winning_colour, ascii_only)
    if points is None:
        return Group(votes)
    table = points_table(result, points, ascii_only)
    return Group(votes, Text(), table) if votes.rows else Group(table)


def _votes(result: Consensus, winning_colour: str, ascii_only: bool) -> Table:
    if result.fields and result.kind not in ("set", "tool_call"):
        return _fields(result)
    table = grid(BAR_WIDTH, gap=2)
    ballots = {ballot.agent_id: ballot for ballot in result.ballots}
    total = sum(cluster.weight for cluster in result.clusters) or 1
    clusters = () if votes_on_points(result) else result.clusters
    for rank, cluster in enumerate(clusters[:_MAX_CLUSTERS]):
        colour = winning_colour if rank == 0 and result.status == "decided" else "blue"
        lines = _cluster_lines(cluster, [ballots[name] for name in cluster.agent_ids], result.kind)
        table.add_row(bar(cluster.weight / total, colour, ascii_only), Group(*lines))
    if rest := clusters[_MAX_CLUSTERS:]:
        table.add_row("", Text(f"and {counted(len(rest), 'more answer')}", "dim"))
    if silent := without_a_vote(result):
        notes = ((ballot.agent_id, why_no_vote(ballot)) for ballot in silent)
        table.add_row(Text("no vote", "dim", justify="right"), Group(*_notes(notes)))
    return table


def _cluster_lines(cluster: Cluster, members: list[Ballot], kind: str | None) -> Iterable[Text]:
    value, reply = excerpt(headline(cluster.value, kind), 120), excerpt(without_envelope(cluster.representative), 116)
    yield Text.assemble((value, "bold"), "  ", (f"{counted(cluster.size, 'agent')}, {voices(cluster.voices)}", "dim"))
    if found := cluster.verification:
        verdict, colour = _CHECK_WORDS[found.passed]
        score = "" if found.score is None else f", score {found.score:g}"
        yield Text.assemble((f"check: {verdict}{score}  ", colour), (excerpt(found.detail or "", 100), "dim"))
    is_all_shown = kind in WORK_KINDS or isinstance(cluster.value, dict | list)
    if reply.casefold().rstrip(".") != value.casefold().rstrip(".") and not is_all_shown:
        yield Text(f'"{reply}"', "italic")
    if unechoed := [ballot.agent_id for ballot in members if not ballot.echo]:
        yield Text(_names(unechoed), "cyan")
    yield from _notes((ballot.agent_id, ballot.echo) for ballot in members if ballot.echo)


def _notes(notes: Iterable[tuple[str, str]]) -> Iterable[Text]:
    """A line for each distinct note, with the agents that it applies to."""
    agents: dict[str, list[str]] = {}
    for name, note in notes:
        agents.setdefault(note, []).append(name)
    for note, names in list(agents.items())[:_MAX_NOTES]:
        yield Text.assemble((_names(names), "cyan"), (f": {excerpt(note, 160)}", "dim"))
    if rest := [name for names in list(agents.values())[_MAX_NOTES:] for name in names]:
        yield Text(_names(rest), "cyan")


def _names(names: list[str]) -> str:
    return some_names(names, lambda name: excerpt(name, 50))


def _verdict(result: Consensus) -> Text:
    risk = result.false_consensus_risk
    parts = [Text(result.decision.upper(), f"bold {COLOURS[result.decision]}")]
    if result.passed is not None or result.vetoed_by:
        parts.insert(0, Text("GATE PASSED", "bold green") if result.passed else Text("GATE FAILED", "bold red"))
    if result.kind in ("set", "ranking") and result.value is not None:
        parts.append(Text(excerpt(result.value, 120), "bold"))
    elif result.spread is not None:
        parts.append(
            Text.assemble(
                "pooled " if result.kind == "probability" else "median ",
                (excerpt(result.value, 30), "bold"),
                f" ± {float(f'{result.spread:.2g}'):,.10g}",
            )
        )
    if result.status != "decided":
        parts.append(Text(result.status.replace("_", " "), "bold"))
    parts += [
        Text.assemble("risk ", (risk, f"bold {COLOURS[risk]}")),
        Text.assemble("confidence ", (percent(result.confidence), "bold")),
        Text.assemble("agreement ", (f"{result.agreement_score:.0%}", "bold")),
    ]
    return Text("   ").join(parts)


class _Summary(Counts):
    """Counts by decision, risk and status, and the few panels most in need of a look."""

    def __init__(self) -> None:
        headings = {"Decision": get_args(Decision), "Risk": get_args(Risk), "Status": get_args(Status)}
        super().__init__("panel", "scored", headings)
        self._stopped = 0
        self._riskiest: list[tuple[str, Gist]] = []

    def add(self, result: Item[Gist]) -> None:
        super().add(result)
        self._stopped += bool(result.data and result.data.stops_the_pipeline)
        if result.data and result.data.words["Risk"] != "low":
            self._riskiest.append((label(result, 26), result.data))
            self._riskiest.sort(key=lambda entry: (entry[1].words["Risk"] != "high", entry[1].confidence))
            del self._riskiest[_MAX_RISKIEST:]

    def footer(self) -> list[RenderableType]:
        gates: list[RenderableType] = []
        if self._stopped:
            gates = [Text(), Text(f"{counted(self._stopped, 'gate')} did not pass.", "red")]
        if not self._riskiest:
            return gates
        table = grid(max(len(name) for name, _ in self._riskiest), 4, gap=2)
        for name, gist in self._riskiest:
            confidence = Text(percent(gist.confidence), COLOURS[gist.words["Risk"]], justify="right")
            table.add_row(Text(name, "cyan"), confidence, Text(excerpt(gist.reason, 200)))
        return [*gates, Text(), Text("Riskiest, with confidence", "bold"), table]


def summary() -> Counts:
    return _Summary()
