"""Draw one consensus, or a summary of many. All users' text passes through `excerpt`."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, get_args

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from moot.cli.terminal import excerpt, label
from moot.files import Item
from moot.types.consensus import Ballot, Cluster, Consensus
from moot.types.panel import RecordedPanel
from moot.types.vocabulary import RISK_ORDER, Decision, Risk, Status

_COLOURS = {
    **dict.fromkeys(("accept", "low", "decided"), "green"),
    **dict.fromkeys(("verify", "medium"), "yellow"),
    **dict.fromkeys(("escalate", "high", "tie", "no_quorum"), "red"),
}
_BAR_WIDTH = 12
_MAX_CLUSTERS = 8
_MAX_NOTES = 6
_MAX_NAMES = 12
_MAX_RISKIEST = 5


def draw_consensus(item: Item[RecordedPanel], result: Consensus, /, *, ascii_only: bool) -> RenderableType:
    colour = _COLOURS[result.decision]
    task = [Text(excerpt(item.data.task, 220), "bold"), Text()] if item.data and item.data.task else []
    reasons = _grid(1)
    for reason in result.reasons:
        reasons.add_row(Text("-" if ascii_only else "•", colour), Text(excerpt(reason, 600)))
    body = Group(*task, _standings(result, ascii_only), Text(), _verdict(result), reasons)
    return Panel(body, title=Text(label(item), "bold not dim"), title_align="left", border_style=f"dim {colour}")


def _grid(*widths: int, gap: int = 1) -> Table:
    """Columns of fixed widths, and a last one that takes the rest."""
    grid = Table.grid(padding=(0, gap), expand=True)
    for width in widths:
        grid.add_column(width=width, overflow="fold")
    grid.add_column(ratio=1, overflow="fold")
    return grid


def _bar(share: float, colour: str, ascii_only: bool, width: int = _BAR_WIDTH) -> Text:
    full, empty = "#." if ascii_only else "█░"
    filled = max(round(share * width), share > 0)
    return Text.assemble((full * filled, colour), (empty * (width - filled), "dim"))


def _standings(result: Consensus, ascii_only: bool) -> Table:
    grid = _grid(_BAR_WIDTH, gap=2)
    ballots = {ballot.agent_id: ballot for ballot in result.ballots}
    total = sum(cluster.weight for cluster in result.clusters) or 1
    for rank, cluster in enumerate(result.clusters[:_MAX_CLUSTERS]):
        colour = _COLOURS[result.decision] if rank == 0 and result.status == "decided" else "blue"
        bar = _bar(cluster.weight / total, colour, ascii_only)
        grid.add_row(bar, Group(*_cluster_lines(cluster, [ballots[name] for name in cluster.agent_ids])))
    if rest := result.clusters[_MAX_CLUSTERS:]:
        grid.add_row("", Text(f"and {_count(len(rest), 'more answer')}", "dim"))
    silent = [ballot for ballot in result.ballots if ballot.status != "voted"]
    if silent:
        notes = ((ballot.agent_id, ballot.reason or ballot.status.replace("_", " ")) for ballot in silent)
        grid.add_row(Text("no vote", "dim", justify="right"), Group(*_notes(notes)))
    return grid


def _cluster_lines(cluster: Cluster, members: list[Ballot]) -> Iterable[Text]:
    value, reply = excerpt(cluster.value, 120), excerpt(cluster.representative, 116)
    voices = f"{round(cluster.voices, 1):g} {'voice' if round(cluster.voices, 1) == 1 else 'voices'}"
    yield Text.assemble((value, "bold"), "  ", (f"{_count(cluster.size, 'agent')}, {voices}", "dim"))
    if reply.casefold().rstrip(".") != value.casefold().rstrip(".") and not isinstance(cluster.value, dict | list):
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
    more = f" and {len(names) - _MAX_NAMES:,} more" if len(names) > _MAX_NAMES else ""
    return ", ".join(excerpt(name, 50) for name in names[:_MAX_NAMES]) + more


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _percent(probability: float) -> str:
    """Never rounded up to a certainty."""
    return f"{min(probability, 0.99) if probability < 1 else 1:.0%}"


def _verdict(result: Consensus) -> Text:
    risk = result.false_consensus_risk
    parts = [Text(result.decision.upper(), f"bold {_COLOURS[result.decision]}")]
    if result.status != "decided":
        parts.append(Text(result.status.replace("_", " "), "bold"))
    parts += [
        Text.assemble("risk ", (risk, f"bold {_COLOURS[risk]}")),
        Text.assemble("confidence ", (_percent(result.confidence), "bold")),
        Text.assemble("agreement ", (f"{result.agreement_score:.0%}", "bold")),
    ]
    return Text("   ").join(parts)


class ConsensusSummary:
    """Counts by decision, risk and status, and the few panels most in need of a look."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._scored = self._failed = 0
        self._riskiest: list[tuple[str, Consensus]] = []

    def add(self, result: Item[Any]) -> None:
        consensus: Consensus | None = result.data
        if consensus is None:
            self._failed += 1
            return
        self._scored += 1
        self._counts.update((consensus.decision, consensus.false_consensus_risk, consensus.status))
        if consensus.false_consensus_risk != "low":
            self._riskiest.append((label(result, 26), consensus))
            self._riskiest.sort(key=lambda entry: (-RISK_ORDER[entry[1].false_consensus_risk], entry[1].confidence))
            del self._riskiest[_MAX_RISKIEST:]

    def draw(self, *, ascii_only: bool) -> RenderableType:
        title = Text(f"{_count(self._scored, 'panel')} scored", "bold not dim")
        if self._failed:
            title.append(f", {self._failed:,} failed", "red")
        parts: list[RenderableType] = [self._count_rows(ascii_only)]
        if self._riskiest:
            parts += [Text(), Text("Riskiest, with confidence", "bold"), self._riskiest_rows()]
        return Panel(Group(*parts), title=title, title_align="left", border_style="dim")

    def _count_rows(self, ascii_only: bool) -> Table:
        grid = _grid(9, 10, 30, gap=2)
        digits = len(f"{self._scored:,}")
        for heading, words in (("Decision", Decision), ("Risk", Risk), ("Status", Status)):
            if grid.rows:
                grid.add_row()
            for index, word in enumerate(get_args(words)):
                share = self._counts[word] / (self._scored or 1)
                grid.add_row(
                    Text("" if index else heading, "bold"),
                    word.replace("_", " "),
                    _bar(share, _COLOURS[word], ascii_only, 30),
                    Text.assemble(f"{self._counts[word]:>{digits},}  ", (f"{share:>4.0%}", "dim")),
                )
        return grid

    def _riskiest_rows(self) -> Table:
        grid = _grid(max(len(name) for name, _ in self._riskiest), 4, gap=2)
        for name, consensus in self._riskiest:
            confidence = Text(_percent(consensus.confidence), _COLOURS[consensus.false_consensus_risk], justify="right")
            grid.add_row(Text(name, "cyan"), confidence, Text(excerpt(" ".join(consensus.reasons[:1]), 200)))
        return grid
