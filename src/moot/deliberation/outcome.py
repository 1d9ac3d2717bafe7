"""Who moved from their blind answer, and how far agreement that came from talking can be trusted."""

import re
from collections.abc import Callable, Sequence

from moot.deliberation.camps import CONTRADICTED, Meanings
from moot.kinds.prose.recommendations import name_one_choice
from moot.tally.model_names import model_names
from moot.types.consensus import Consensus
from moot.types.deliberation import FIRST_SYNTHESIS_FRAME, AgentMove, Turn
from moot.types.discussion import Convergence
from moot.types.vocabulary import Risk

_REASON = re.compile(
    r"(?i)(?:\bchanged because\W*|\b(?:changed my mind|I was wrong|I now think)\b[^\n]{0,100}?(?:because|since|:)\s*)"
    r"(\S+ [^\n]{3,300})|([^\n.]{3,200}\b(?:convinced|persuaded) me\b[^\n.]{0,200})"
)
_ONLY_THE_CROWD = re.compile(
    r"(?i)\b(?:every(?:one|body)|(?:the )?others|majority|most|the group|the rest)\b.{0,30}\b(?:agree|think|say|said|"
    r"want|support|prefer)"
)


def find_moves(
    blind: Consensus,
    turns: Sequence[Turn],
    end: Convergence,
    meanings: Meanings,
    is_same: Callable[[str, str], bool],
) -> list[AgentMove]:
    """`is_same` is the scorer's own matching, which knows values; the entailment model settles the rest."""
    finals = {each.agent: each.text for each in end.dissent}
    finals |= {signal.agent: signal.synthesis for signal in end.signals if signal.counted}
    objectors = {each.agent for each in end.dissent if each.kind == "objection"}

    def has_moved(first: object, final: str) -> bool | None:
        answer = ("Yes" if first else "No") if isinstance(first, bool) else str(first)
        if is_same(answer, final):
            return False
        found = meanings.entail(final, f"{end.question[-300:]} {answer}")
        if found.contradicted >= CONTRADICTED:
            return True
        # Merely naming the blind answer, as "Replace X with Y" does, earns a weak entailment.
        is_sure = found.entailed >= 0.5 and found.contradicted < 0.05
        return False if is_sure or name_one_choice(answer, final, end.question) else None

    moves = []
    for ballot in blind.ballots:
        agent, final = ballot.agent_id, finals.get(ballot.agent_id)
        comparable = final and ballot.status == "voted" and agent not in objectors
        moved = has_moved(ballot.value, final) if final and comparable else None
        posts = [turn.text or "" for turn in turns if turn.agent == agent and turn.frame >= FIRST_SYNTHESIS_FRAME]
        reason = _reason_in(posts) if moved is not False else None
        moves.append(AgentMove(agent=agent, blind=ballot.value, final=final, moved=moved, reason=reason))
    return moves


def _reason_in(posts: Sequence[str]) -> str | None:
    stated = ((found[1] or found[2]).strip() for post in posts for found in _REASON.finditer(post))
    return next((reason for reason in stated if not _ONLY_THE_CROWD.search(reason)), None)


def risk_of(blind: Consensus, moves: Sequence[AgentMove], end: Convergence) -> tuple[Risk, list[str]]:
    """Agents that have read each other are not independent, so only the blind vote can make the risk low."""
    if not end.resolved:
        return "high", ["It did not resolve.", *end.missing]
    backers = [move for move in moves if move.agent in end.agents]
    held = {move.agent for move in backers if move.moved is False}
    voices = sum(ballot.voice for ballot in blind.ballots if ballot.agent_id in held)
    unexplained = [move.agent for move in backers if move.moved is not False and move.reason is None]
    reasons = [
        f"The {len(backers)} agents behind the synthesis saw each other's posts. {len(held)} held it blind, and those "
        f"count as {voices:.1f} independent voices."
    ]
    if unexplained:
        reasons.append(f"Not seen to hold it blind, and gave no reason for moving: {', '.join(unexplained)}.")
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
