"""Count calls, tokens and cost, and keep them within a budget."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Lock

from moot.errors import ChatError
from moot.types.consensus import Usage
from moot.types.seat import Budget


class BudgetSpentError(ChatError):
    """A call was not made, because it could have passed the budget."""


@dataclass(frozen=True, slots=True)
class Spend:
    """What one call used, or at most may use. None is unknown."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None

    @property
    def tokens(self) -> int:
        return (self.input_tokens or 0) + (self.output_tokens or 0)


@dataclass
class Ledger:
    """What has been drawn from a budget. Votes that run at once may share it."""

    budget: Budget = field(default_factory=Budget)
    calls: int = 0
    tokens: int = 0
    cost: float = 0.0
    refusals: int = 0
    _lock: Lock = field(default_factory=Lock)

    def reserve(self, most: Spend) -> None:
        """Set aside the most that a call may use, before it starts."""
        with self._lock:
            wanted = {
                "calls": self.calls + 1,
                "tokens": self.tokens + most.tokens,
                "cost": self.cost + (most.cost or 0),
            }
            for name, amount in wanted.items():
                if (limit := getattr(self.budget, name)) is not None and amount > limit:
                    self.refusals += 1
                    raise BudgetSpentError(f"the budget for {name} ({limit:g}) does not cover another call")
            self.calls, self.tokens, self.cost = self.calls + 1, self.tokens + most.tokens, wanted["cost"]

    def settle(self, most: Spend, used: Spend) -> None:
        """Hand back what was not used. Where that is unknown, all of it stays spent."""
        with self._lock:
            if used.input_tokens is not None and used.output_tokens is not None:
                self.tokens += used.tokens - most.tokens
            if used.cost is not None:
                self.cost += used.cost - (most.cost or 0)


class TaskLedger(Ledger):
    """One task's draws on the run's ledger: what it set aside, and whether it was refused."""

    def __init__(self, shared: Ledger) -> None:
        super().__init__(shared.budget)
        self._shared = shared
        self.handed_back = Ledger()
        """What was set aside and not used, as negative amounts."""

    def reserve(self, most: Spend) -> None:
        try:
            self._shared.reserve(most)
        except BudgetSpentError:
            self.refusals += 1
            raise
        self.calls += 1
        self.tokens += most.tokens
        self.cost += most.cost or 0

    def settle(self, most: Spend, used: Spend) -> None:
        self._shared.settle(most, used)
        self.handed_back.settle(most, used)


@dataclass
class Meter:
    """The calls of one vote."""

    ledger: Ledger
    spent: list[Spend] = field(default_factory=list)

    def start(self, most: Spend) -> int:
        self.ledger.reserve(most)
        self.spent.append(Spend())
        return len(self.spent) - 1

    def finish(self, call: int, most: Spend, used: Spend) -> None:
        self.spent[call] = used
        self.ledger.settle(most, used)

    def usage(self, seconds: float) -> Usage:
        return total_usage(self.spent, calls=len(self.spent), seconds=seconds)


def total_usage(parts: Sequence[Spend | Usage], *, calls: int, seconds: float) -> Usage:
    """A total is unknown if any part of it is."""
    totals = {}
    for name in ("input_tokens", "output_tokens", "cost"):
        amounts = [getattr(part, name) for part in parts]
        totals[name] = None if None in amounts else sum(amounts)
    return Usage.parse({"calls": calls, "seconds": round(seconds, 3), **totals})
