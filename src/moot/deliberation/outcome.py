"""Who moved from their blind answer, and how far agreement that came from talking can be trusted."""

import re
from collections.abc import Mapping, Sequence
from statistics import median

from moot.deliberation.camps import Grouper
from moot.deliberation.seat_reply import fields_in
from moot.deliberation.table import as_words
from moot.tally.model_names import model_names
from moot.types.consensus import Consensus
from moot.types.deliberation import FIRST_SYNTHESIS_FRAME, AgentMove, FrameSummary, Turn
from moot.types.discussion import Convergence
from moot.types.vocabulary import Risk

ANOTHER_POSITION, THE_SAME_POSITION = 0.3, 0.6
MOST_WORDINGS = 5
STALLED_FRAMES = 3
_IN_PASSING = re.compile(
    r"(?i)\b(?:changed my mind|I was wrong|I now think)\b[^\n]{0,100}?(?:because|since|:)\s*(\S+ [^\n]{3,300})"
    r"|([^\n.]{3,200}\b(?:convinced|persuaded) me\b[^\n.]{0,200})"
)


def find_moves(blind: Consensus, turns: Sequence[Turn], end: Convergence, grouper: Grouper) -> list[AgentMove]:
    """A seat has moved if it says so, or if it plainly backs another position than its blind one."""
    finals = {each.agent: each.text for each in end.dissent}
    finals |= {signal.agent: signal.synthesis for signal in end.signals if signal.counted}
    objectors = {each.agent for each in end.dissent if each.kind == "objection"}
    moves = []
    for ballot in blind.ballots:
        agent, final = ballot.agent_id, finals.get(ballot.agent_id)
        posts = [turn.text or "" for turn in turns if turn.agent == agent and turn.frame >= FIRST_SYNTHESIS_FRAME]
        moved = None
        if final and ballot.status == "voted" and agent not in objectors:
            # Its camp is one position, and several wordings of that are surer than one.
            camp = next((at for at, each in enumerate(end.camps) if agent in each.agents), None)
            wordings = dict.fromkeys([final, *(each.synthesis for each in end.signals if each.camp == camp)])
            chances = [grouper.chance(as_words(ballot.value), text) for text in list(wordings)[:MOST_WORDINGS]]
            moved = _has_moved(median(chances), fields_in(posts[-1]).has_changed)
        said = _accounts_in(posts) if moved is not False else []
        reason = next((text for text in said if grouper.meanings.is_a_reason(text)), None)
        deference = said[0] if said and not reason else None
        moves.append(
            AgentMove(agent=agent, blind=ballot.value, final=final, moved=moved, reason=reason, deference=deference)
        )
    return moves


def _has_moved(chance_of_one_position: float, by_its_own_word: bool | None) -> bool | None:
    if by_its_own_word or chance_of_one_position <= ANOTHER_POSITION:
        return True
    return False if chance_of_one_position >= THE_SAME_POSITION else by_its_own_word


def _accounts_in(posts: Sequence[str]) -> list[str]:
    """What a seat has said of changing its mind, the latest first."""
    asked = [fields_in(post).changed_because for post in reversed(posts)]
    in_passing = [(found[1] or found[2]).strip() for post in reversed(posts) for found in _IN_PASSING.finditer(post)]
    return list(dict.fromkeys(filter(None, [*asked, *in_passing])))


def has_stalled(frames: Sequence[FrameSummary], missing: Mapping[int, Sequence[str]]) -> bool:
    """Whether the last frames left every seat where it was, and the same things missing. `missing` is by frame."""
    states = [
        ([(agent, stance.kind, stance.position) for agent, stance in frame.stances.items()], missing[frame.number])
        for frame in frames[-STALLED_FRAMES:]
        if frame.stances
    ]
    return len(states) == STALLED_FRAMES and all(state == states[0] for state in states)


def why_stalled(last: FrameSummary) -> str:
    groups: dict[str, list[str]] = {}
    for agent, stance in last.stances.items():
        doing = {"backs": f"behind P{stance.position}", "objects": "objecting", "waits": "waiting for more"}
        groups.setdefault(doing.get(stance.kind, "with no stance"), []).append(agent)
    sides = "; ".join(f"{', '.join(agents)} {doing}" for doing, agents in groups.items())
    return f"It stalled: no seat moved in {STALLED_FRAMES} frames, with {sides}."


def risk_of(blind: Consensus, moves: Sequence[AgentMove], end: Convergence) -> tuple[Risk, list[str]]:
    """Of a resolved run. Agents that have read each other are not independent, so only the blind vote makes it low."""
    backers = [move for move in moves if move.agent in end.agents]
    held = {move.agent for move in backers if move.moved is False}
    voices = sum(ballot.voice for ballot in blind.ballots if ballot.agent_id in held)
    unexplained = [move.agent for move in backers if move.moved is not False and move.reason is None]
    reasons = [
        f"The {len(backers)} agents behind the synthesis saw each other's posts. {len(held)} held it blind, and those "
        f"count as {voices:.1f} independent voices."
    ]
    groups = {
        "Moved with no reason": [move.agent for move in backers if move.moved and not move.reason],
        "Moved for a reason": [move.agent for move in backers if move.moved is not False and move.reason],
        "Not seen to hold it blind": [move.agent for move in backers if move.moved is None and not move.reason],
    }
    reasons += [f"{what}: {', '.join(agents)}." for what, agents in groups.items() if agents]
    if objectors := [each.agent for each in end.dissent if each.kind == "objection"]:
        reasons.append(f"Still dissenting, though answered: {', '.join(objectors)}.")
    named = [ballot.model for ballot in blind.ballots if ballot.agent_id in end.agents]
    models = {model_names(model).name if model else None for model in named}
    if one_model := len(models) == 1 and None not in models:
        reasons.append("They are all one model, so they may share one mistake.")
    if one_model or 2 * len(unexplained) >= len(backers) or (len(held) == len(backers) > 1 and voices < 1.5):
        return "high", reasons
    won_blind = blind.status == "decided" and 2 * len(held & set(blind.clusters[0].agent_ids)) > blind.clusters[0].size
    is_sound = won_blind and blind.false_consensus_risk == "low" and not unexplained and not end.dissent
    return "low" if is_sound else "medium", reasons
