"""Find echoes from how agents agree, and estimate skill with no labels."""

import numpy as np
from scipy.cluster.hierarchy import linkage, to_tree
from scipy.spatial.distance import squareform

from moot.profile.history import Floats, History

SHARED_TASKS = 10
"""With fewer tasks in common, two agents are taken to be unrelated."""
MOST_DISAGREEMENT = 0.25
ISOLATION = 0.45
IDENTICAL = 0.01


def agreement(history: History) -> tuple[Floats, Floats]:
    """For each pair of agents, on how many tasks they agreed, and on how many both voted."""
    voted = history.voted.astype(float)
    same = np.zeros((len(history.agents),) * 2)
    for cluster in range(history.right.shape[1]):
        rows = history.votes[history.sizes[:, cluster] > 1]
        members = (rows == cluster).astype(float)
        same += members.T @ members
    both = voted.T @ voted
    np.fill_diagonal(same, both.diagonal())
    return same, both


def echo_groups(history: History) -> list[list[int]]:
    """Agents in groups that disagree far less with each other than with anyone else. Most groups have one member.

    Skill alone also brings agreement, so a group must be tight beside its nearest outsider, and not only tight.
    """
    if len(history.agents) < 2:
        return [[0]]
    same, both = agreement(history)
    distance = np.where(both >= SHARED_TASKS, 1 - same / np.maximum(both, 1), 1.0)
    np.fill_diagonal(distance, 0)
    groups = []
    pending = [(to_tree(linkage(squareform(distance, checks=False), "average")), IDENTICAL / ISOLATION)]
    while pending:
        node, to_nearest = pending.pop()
        if node.is_leaf() or node.dist <= min(MOST_DISAGREEMENT, ISOLATION * to_nearest):
            groups.append(sorted(map(int, node.pre_order())))
        else:
            pending += [(side, node.dist) for side in (node.get_left(), node.get_right()) if side]
    return sorted(groups)


def group_shares(groups: list[list[int]]) -> Floats:
    """Each agent's equal part of its echo group."""
    shares = np.zeros(sum(map(len, groups)))
    for group in groups:
        shares[group] = 1 / len(group)
    return shares


def echoed_names(groups: list[list[int]], names: list[str]) -> dict[int, str]:
    """For each agent after the first of its echo group, the name of that first one."""
    return {index: names[group[0]] for group in groups for index in group[1:]}


def estimate_skill(history: History, groups: list[list[int]]) -> tuple[Floats, Floats]:
    """Each agent's estimated accuracy and weight, by one-coin Dawid-Skene (1979) with each echo group as one voter.

    The weights are odds and not log-odds: real agents' errors are correlated, so many weak ones add up to less than
    the model supposes. They are scaled so that the typical group weighs 1.
    """
    share = np.zeros(len(history.agents))
    for group in groups:
        # Members that are seldom on one panel together should not split a weight between them.
        together = history.present[:, group].sum(axis=1)
        share[group] = 1 / max(together[together > 0].mean(), 1) if together.any() else 1
    tasks = history.present.sum(axis=0)
    strength = np.ones(len(history.agents))
    accuracy = np.full(len(history.agents), 0.5)
    for _ in range(30):
        scores = history.scores(strength * share)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True)) * (history.sizes > 0)
        credit = history.credit(odds / np.maximum(odds.sum(axis=1, keepdims=True), 1e-300))
        accuracy = (credit + 2) / (tasks + 4)
        strength = np.maximum(np.log(3 * accuracy / (1 - accuracy)), 0.02)
    merit = np.minimum(accuracy / (1 - accuracy), 50)
    typical = np.mean([merit[group].mean() for group in groups])
    return accuracy, merit * share / typical
