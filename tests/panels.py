"""Small ways to write and inspect panels in tests. Every panel in the tests is invented."""

import moot


def seats(outputs, **shared):
    return [{"agent_id": f"a{index}", "output": output, **shared} for index, output in enumerate(outputs)]


def groups(result):
    """The clusters as sorted lists of answer positions."""
    return sorted(sorted(int(agent_id[1:]) for agent_id in cluster.agent_ids) for cluster in result.clusters)


def ballot(task, output, **settings):
    return moot.score(task, [{"output": output}], match="rules", **settings).ballots[0]


def by_models(*outputs):
    """One seat an output, each on an unrelated model."""
    names = ["alder", "birch", "cedar", "dogwood", "elm", "fir", "ginkgo", "hazel", "ivy", "juniper"]
    return [{"agent_id": f"a{i}", "output": output, "model": f"{names[i]}-1"} for i, output in enumerate(outputs)]


def named(**outputs):
    """Answers, by agent id."""
    return [{"agent_id": agent_id, "output": output} for agent_id, output in outputs.items()]
