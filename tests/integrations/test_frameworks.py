"""Each adapter, in its real framework. The seats are scripted, and the tasks invented."""

import math

import pytest
from proxying import respond
from stand_in import StandIn

import moot


@pytest.fixture(scope="module")
def panel_of():
    with StandIn(respond) as seats:
        yield lambda *models: moot.Panel([{"model": model, "base_url": seats.url} for model in models])


@pytest.mark.parametrize("is_streamed", [False, True])
def test_a_pydantic_ai_agent_runs_its_tools_on_a_panel(panel_of, is_streamed):
    from pydantic_ai import Agent

    from moot.integrations.pydantic_ai import PanelModel

    cities = []

    def weather(city: str) -> int:
        cities.append(city)
        return 12

    async def listen(context, events):
        async for _ in events:
            pass

    agent = Agent(PanelModel(panel_of("alder", "birch", "cedar-3")), tools=[weather])
    result = agent.run_sync("How warm is it in Oslo?", event_stream_handler=listen if is_streamed else None)
    assert cities == ["Oslo"] and "12 degrees" in result.output
    if not is_streamed:
        assert [cluster["size"] for cluster in result.response.provider_details["moot"]["clusters"]] == [2, 1]


def test_a_pydantic_ai_agent_runs_no_tool_that_the_panel_does_not_agree_on(panel_of):
    from pydantic_ai import Agent, ModelHTTPError

    from moot.integrations.pydantic_ai import PanelModel

    def weather(city: str) -> int:
        raise AssertionError

    with pytest.raises(ModelHTTPError, match="no_consensus"):
        Agent(PanelModel(panel_of("alder", "birch-1", "cedar-2")), tools=[weather]).run_sync("How warm is Oslo?")


def test_inspect_grades_with_a_panel_and_reduces_epochs_by_meaning(tmp_path):
    from inspect_ai import Epochs, Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput
    from inspect_ai.solver import solver

    from moot.integrations.inspect_ai import consensus, panel_graded

    replies = {"most": ["41", "It is forty-two.", "42"], "split": ["1", "2", "42"], "doubt": ["?"] * 3}

    @solver
    def scripted():
        async def solve(state, generate):
            state.output = ModelOutput.from_content("scripted", replies[state.sample_id][state.epoch - 1])
            return state

        return solve

    def grader(on_doubt):
        def grade(prompt):
            said = prompt.context["submission"]
            return on_doubt if said == "?" else "correct" if "42" in said or "forty-two" in said else "incorrect"

        return grade

    graders = moot.Panel([moot.Seat(id=each, model=each, function=grader(each)) for each in ("correct", "incorrect")])
    samples = [Sample(id=name, input="What is 6 * 7?", target="42") for name in replies]
    task = Task(samples, solver=scripted(), scorer=panel_graded(graders), epochs=Epochs(3, consensus(match="rules")))
    [log] = eval(task, model="none", log_dir=str(tmp_path), display="none")
    reduced = {score.sample_id: score.value for score in log.reductions[0].samples}
    assert (log.status, reduced["most"], math.isnan(reduced["split"]), math.isnan(reduced["doubt"])) == (
        "success",
        "C",
        True,
        True,
    )


def test_dspy_groups_by_meaning_where_its_majority_does_not():
    import dspy

    from moot.integrations.dspy import consensus

    answers = ["41", "41", "42", "It is forty-two.", "6 * 7 = 42"]
    prediction = dspy.Prediction.from_completions(
        [{"reasoning": str(at), "answer": each} for at, each in enumerate(answers)]
    )
    assert dspy.majority(prediction).answer == "41"
    for given in (prediction, prediction.completions, [dspy.Prediction(answer=each) for each in answers]):
        chosen = consensus(given, task="What is 6 * 7?")
        assert (chosen.answer in answers[2:], chosen.moot.value) == (True, "42")
    apart = consensus(prediction, task="What is 6 * 7?", models=list("abcde"))
    assert apart.moot.independent_voices > chosen.moot.independent_voices
