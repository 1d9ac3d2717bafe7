"""What `/metrics` says of the votes that the server holds itself, by panel."""

from collections.abc import Sequence

from prometheus_client import CollectorRegistry, Counter

from moot.panel.meter import Spend
from moot.types.consensus import Consensus

_SPARED = ("not_asked", "cancelled")


class PanelMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"moot_panel_{name}", meaning, ("panel", *labels), registry=registry)

        self._decisions = counter("decisions", "Votes, by their decision.", "decision")
        self._risks = counter("risks", "Votes, by their risk of a false consensus.", "risk")
        self._failures = counter("seat_failures", "Seats that were asked and cast no vote.", "seat", "status")
        self._calls = counter("calls", "Calls to seats.")
        self._saved = counter("calls_saved", "Seats that were not asked, as the vote was settled.")
        self._cost = counter("cost", "What the calls of known cost came to.")
        self._unpriced = counter("calls_of_unknown_cost", "Calls that the cost leaves out.")
        self._fallbacks = counter("fallbacks", "Replies that the fallback seat gave.")

    def count(self, panel: str, result: Consensus, *, by_fallback: bool = False) -> None:
        self._decisions.labels(panel, result.decision).inc()
        self._risks.labels(panel, result.false_consensus_risk).inc()
        for ballot in result.ballots:
            if ballot.status not in ("voted", *_SPARED):
                self._failures.labels(panel, ballot.agent_id, ballot.status).inc()
        self._saved.labels(panel).inc(sum(ballot.status == "not_asked" for ballot in result.ballots))
        self._fallbacks.labels(panel).inc(by_fallback)

    def count_calls(self, panel: str, spent: Sequence[Spend]) -> None:
        """Apart from `count`, since a vote that its caller left has calls but no result."""
        self._calls.labels(panel).inc(len(spent))
        self._cost.labels(panel).inc(sum(call.cost or 0 for call in spent))
        self._unpriced.labels(panel).inc(sum(call.cost is None for call in spent))
