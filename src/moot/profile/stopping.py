"""Whom to ask first, and when to stop."""

import numpy as np

from moot.profile.history import Flags, Floats, History, Indexes
from moot.tally.stopping import may_stop

TOLERATED_LOSS = 0.001
"""How much accuracy an earlier stop may be expected to cost."""
MARGINS = (0.5, 0.6, 0.7, 0.8, 0.9)


def asking_order(history: History, weights: Floats) -> Indexes:
    """By weight for cost. An agent with no cost is taken to be as dear as the dearest."""
    dearest = max((cost for cost in history.costs if cost), default=1.0)
    costs = np.array([dearest if cost is None else max(cost, dearest * 1e-6) for cost in history.costs])
    return np.argsort(-weights / costs, kind="stable")


def seats_asked(history: History, weights: Floats, margin: float) -> Flags:
    """Which seats an early stop would have asked. All panels are run at once."""
    rows = np.arange(len(history))
    scores = np.zeros((len(history), history.right.shape[1] + 1))
    # A seat that is still out might answer with its best signals.
    most = weights * history.effects.most if history.effects else weights
    cast = weights * (history.effects.factors if history.effects else np.ones(history.votes.shape))
    remaining = history.present @ most
    votes = np.zeros(len(history), dtype=np.intp)
    seats = np.zeros_like(votes)
    asked = np.zeros_like(history.present)
    still_open = np.ones(len(history), dtype=bool)
    for agent in asking_order(history, weights):
        asked[:, agent] = now = still_open & history.present[:, agent]
        voting = now & history.voted[:, agent]
        scores[rows[voting], history.votes[voting, agent]] += cast[voting, agent]
        remaining -= now * most[agent]
        votes += voting
        seats += now
        second, first = np.partition(scores[now], -2, axis=1)[:, -2:].T
        still_open[now] = ~may_stop(
            lead=first - second, still_out=remaining[now], margin=margin, votes=votes[now], asked=seats[now]
        )
    return asked


def choose_margin(history: History, weights: Floats, likely: Floats) -> float:
    """The earliest stop whose winners are all but as likely to be right as the whole panel's. At 1, they match."""
    rows = np.arange(len(history))
    with_all = likely[rows, history.scores(weights).argmax(axis=1)].mean()
    for margin in MARGINS:
        stopped = history.asking(seats_asked(history, weights, margin))
        # The added term is one bad stop that a short history may simply not have shown.
        loss = with_all - likely[rows, stopped.scores(weights).argmax(axis=1)].mean() + 0.05 / len(history)
        if loss <= TOLERATED_LOSS:
            return margin
    return 1.0
