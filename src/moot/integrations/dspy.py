"""moot's vote in place of `dspy.majority`."""

from collections.abc import Sequence
from typing import Any, Unpack

import dspy

from moot.api.score_settings import ScoreSettings
from moot.api.scoring import score


def consensus(
    predictions: Any,
    field: str | None = None,
    *,
    task: str = "",
    models: Sequence[str] | None = None,
    **settings: Unpack[ScoreSettings],
) -> Any:
    """The prediction whose `field` wins when answers are grouped by meaning, with the `Consensus` as its `moot`.

    Args:
        predictions: A `Prediction` with several completions, its `Completions`, or a list of predictions.
        field: The field to vote on. By default the last, as for `dspy.majority`.
        task: The question, which helps to read the answers.
        models: The model behind each prediction. By default they are taken for samples of one, and discounted.
        **settings: Any setting of `moot.Scorer`.

    Returns:
        A `Prediction`. As with `dspy.majority`, there is one even on a tie, so check its `moot.decision`.
    """
    completions = predictions
    if isinstance(predictions, dspy.Prediction):
        completions = predictions.completions or [predictions]
    listed = [completions[at] for at in range(len(completions))]
    field = field or list(listed[0].keys())[-1]
    answers = [
        {"agent_id": str(at), "model": model, "output": each[field]}
        for at, (each, model) in enumerate(zip(listed, models or ["one"] * len(listed), strict=True))
    ]
    result = score(task, answers, **settings)
    winner = listed[int(result.clusters[0].representative_id) if result.clusters else 0]
    return dspy.Prediction(**winner, moot=result)
