"""A panel as an Inspect AI scorer, and moot's vote as a reducer of epochs."""

from typing import Any, Unpack

from inspect_ai.scorer import (
    CORRECT,
    INCORRECT,
    Score,
    Scorer,
    ScoreReducer,
    Target,
    accuracy,
    score_reducer,
    scorer,
    stderr,
)
from inspect_ai.solver import TaskState

from moot.api import scoring
from moot.api.panel import Panel
from moot.api.score_settings import ScoreSettings
from moot.types.consensus import Consensus

_GRADE = "Does `submission` answer `question` as `criterion` says that it should? Wording does not matter."
_GRADES = {"correct": CORRECT, "incorrect": INCORRECT}


@scorer(metrics=[accuracy(), stderr()])
def panel_graded(panel: Panel | str) -> Scorer:
    """Have a panel grade each sample against its target. Where the vote escalates, the sample is unscored.

    Args:
        panel: The graders, or the path of their panel file.
    """
    graders = panel if isinstance(panel, Panel) else Panel.load(panel)

    async def grade(state: TaskState, target: Target) -> Score:
        context = {"question": state.input_text, "criterion": target.target, "submission": state.output.completion}
        result = await graders.vote(_GRADE, context=context, options=list(_GRADES))
        about: dict[str, Any] = {
            "answer": state.output.completion,
            "explanation": result.reasons[0],
            "metadata": _metadata(result),
        }
        if result.decision == "escalate":
            return Score.unscored(**about)
        return Score(value=_GRADES[result.value], **about)

    return grade


@score_reducer(name="moot_consensus")
def consensus(task: str = "", **settings: Unpack[ScoreSettings]) -> ScoreReducer:
    """Group the epochs' answers by meaning, and keep the score of the winner. A tie is unscored.

    Args:
        task: What the samples ask, in general terms. Inspect does not show a reducer the sample itself.
        **settings: Any setting of `moot.Scorer`.
    """

    def reduce(scores: list[Score]) -> Score:
        answers = [{"agent_id": str(at), "model": "one", "output": each.answer} for at, each in enumerate(scores)]
        result = scoring.score(task, answers, **settings)
        if result.status != "decided":
            return Score.unscored(explanation=result.reasons[0], metadata=_metadata(result))
        winner = scores[int(result.clusters[0].representative_id)]
        return winner.model_copy(update={"metadata": (winner.metadata or {}) | _metadata(result)})

    return reduce


def _metadata(result: Consensus) -> dict[str, object]:
    return {"moot": result.model_dump(mode="json")}
