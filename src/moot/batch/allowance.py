"""Share one budget among tasks, so that few are paid for and then cut short."""

from moot.panel.meter import Ledger, TaskLedger
from moot.types.seat import Budget


class Allowance:
    """A call sets aside far more than it uses, so tasks that ran at once would be refused with the budget unspent."""

    def __init__(self, budget: Budget) -> None:
        self.ledger = Ledger(budget)
        self._limits: dict[str, float] = budget.model_dump(exclude_none=True)
        self._least: dict[str, float] = {}
        self._most: dict[str, float] = {}
        self._refused = False

    def learn(self, drawn: TaskLedger) -> None:
        self._refused |= bool(drawn.refusals)
        for name in self._limits if drawn.calls else ():
            amount = getattr(drawn, name)
            self._least[name] = min(self._least.get(name, amount), amount)
            self._most[name] = max(self._most.get(name, amount), amount)

    def admits(self, running: int) -> bool:
        """Whether another task may start. The first runs alone, to show what a task needs."""
        if self._refused or (running and self._limits and not self._most):
            return False
        needs = self._most if running else self._least
        return all(getattr(self.ledger, name) + (running + 1) * needs[name] <= self._limits[name] for name in needs)
