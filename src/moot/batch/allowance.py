"""Share one budget among tasks, so that few are paid for and then cut short."""

from moot.panel.meter import BudgetSpentError, Purse, Spend
from moot.types.seat import Budget


class TaskPurse(Purse):
    """One task's draws on the run's purse: what it set aside, and whether it was refused."""

    def __init__(self, shared: Purse) -> None:
        super().__init__(shared.budget)
        self._shared = shared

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


class Allowance:
    """A call sets aside far more than it uses, so tasks that ran at once would be refused with the budget unspent."""

    def __init__(self, budget: Budget) -> None:
        self.purse = Purse(budget)
        self._limits: dict[str, float] = budget.model_dump(exclude_none=True)
        self._least: dict[str, float] = {}
        self._most: dict[str, float] = {}
        self._refused = False

    def learn(self, drawn: TaskPurse) -> None:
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
        return all(getattr(self.purse, name) + (running + 1) * needs[name] <= self._limits[name] for name in needs)
