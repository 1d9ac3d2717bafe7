"""An audit of choices in words: its finding, and what limits it."""

from collections.abc import Iterator, Mapping, Sequence

from moot.auditing.choice_design import Design
from moot.auditing.choice_intervals import MIN_TASKS
from moot.types.choice_audit import ConditionAudit, ConditionDifference

_MAX_PAIRS_NAMED = 6
_ALIKE = 0.8
"""Of the way from chance to full agreement."""
_NEW_CONCERNS = 1 / 3
"""What the last agent adds, as a share of what the first raises."""
_IN_WORDS = {"choiceAgreement": "agreement", "concernOverlap": "overlap", "meanUnionSize": "concerns covered"}

Conditions = Mapping[str, ConditionAudit]


def finding(conditions: Conditions, differences: Sequence[ConditionDifference], tasks: int) -> str:
    if len(conditions) == 1:
        return _of_one(*conditions.values())
    names = _short_names(conditions)
    has_concerns = any(found.mean_union_size for found in conditions.values())
    figure = "meanUnionSize" if has_concerns else "choiceAgreement"
    values = {
        key: value
        for key, found in conditions.items()
        if (value := found.mean_union_size if has_concerns else found.choice_agreement) is not None
    }
    if not values:
        return "Each condition has one agent and no concerns, so only the overall agreement can be measured."
    top, bottom = max(values, key=values.__getitem__), min(values, key=values.__getitem__)
    if top == bottom and has_concerns:
        return f"Every condition covers {values[top]:.1f} concerns a task."
    if top == bottom:
        return f"Wherever a condition has several agents, {values[top]:.0%} of pairs make the same choice."
    most, least = conditions[top], conditions[bottom]
    if has_concerns:
        claim = (
            f"{names[top]} covers the most, {values[top]:.1f} concerns a task with {_agents(most)}, against "
            f"{values[bottom]:.1f} with {_agents(least)} under {names[bottom]}"
        )
    else:
        claim = (
            f"{names[top]} agrees the most, in {values[top]:.0%} of pairs, "
            f"against {values[bottom]:.0%} under {names[bottom]}"
        )
    if tasks < MIN_TASKS:
        return f"{claim}, but {_tasks_are(tasks)} too few to be sure."
    clear = any(gap.clear for gap in differences if gap.figure == figure and {gap.first, gap.second} == {top, bottom})
    return f"{claim}." if clear else f"{claim}, but the gap may be chance."


def one_opinion(conditions: Conditions, tasks: int) -> str:
    """Whether a panel is one opinion counted N times: its agents choose alike, and further ones add few concerns."""
    names = _short_names(conditions)
    panels = {names[key]: found for key, found in conditions.items() if found.agents > 1}
    if not panels:
        return "No condition has two agents, so none can be one opinion counted several times."
    alike = {name: found for name, found in panels.items() if _chooses_alike(found)}
    repeated = {name: found for name, found in alike.items() if not _adds_concerns(found)}

    def named(chosen: Conditions) -> str:
        if len(conditions) == 1:
            return "this panel"
        return " and ".join(list(chosen)[:3]) + (" and more" if len(chosen) > 3 else "")

    if repeated:
        sizes = {found.agents for found in repeated.values()}
        times = f"{min(sizes)} times" if len(sizes) == 1 else "several times"
        verb = "is" if len(repeated) == 1 else "are each"
        rest = {0: "", 1: "; the other is not"}.get(len(panels) - len(repeated), "; the others are not")
        sentence = f"{named(repeated)} {verb} close to one opinion counted {times}{rest}."
    elif alike:
        sentence = f"the agents of {named(alike)} choose as one, but each raises concerns of its own."
    else:
        subject = "this panel is not" if len(conditions) == 1 else "no panel is"
        sentence = f"{subject} one opinion counted several times: the agents choose differently."
    return f"So far, {sentence}" if tasks < MIN_TASKS else sentence[0].upper() + sentence[1:]


def _chooses_alike(found: ConditionAudit) -> bool:
    chance = found.chance_agreement or 0
    return (found.choice_agreement or 0) - chance >= _ALIKE * (1 - chance)


def _adds_concerns(found: ConditionAudit) -> bool:
    first, *_, last = found.marginal_concerns_by_position
    return last > _NEW_CONCERNS * first


def _of_one(found: ConditionAudit) -> str:
    chance = "" if found.chance_agreement is None else f" ({found.chance_agreement:.0%} by chance)"
    agreement = f"Among {_agents(found)}, {found.choice_agreement:.0%} of pairs make the same choice{chance}"
    if not found.mean_union_size:
        return f"{agreement}."
    first, *_, last = found.marginal_concerns_by_position
    return f"{agreement}; the first agent raises {first:.1f} concerns a task, and the last adds {last:.1f}."


def notes(conditions: Conditions, differences: Sequence[ConditionDifference], design: Design) -> Iterator[str]:
    tasks, names = len(design.by_task), _short_names(conditions)
    if tasks < MIN_TASKS:
        purpose = "to give intervals or to tell conditions apart" if len(conditions) > 1 else "to give intervals"
        yield f"{_tasks_are(tasks)} too few {purpose}: that takes at least {MIN_TASKS}."
    else:
        unclear: dict[tuple[str, str], list[str]] = {}
        has_concerns = any(found.mean_union_size for found in conditions.values())
        for gap in differences:
            if not gap.clear and (has_concerns or gap.figure == "choiceAgreement"):
                unclear.setdefault((gap.first, gap.second), []).append(_IN_WORDS[gap.figure])
        for (first, second), figures in list(unclear.items())[:_MAX_PAIRS_NAMED]:
            pair = f"{names[first]} and {names[second]}"
            yield f"On {tasks:,} tasks, {pair} cannot be told apart in {' or '.join(figures)}."
        if len(unclear) > _MAX_PAIRS_NAMED:
            yield f"Nor can {len(unclear) - _MAX_PAIRS_NAMED:,} more pairs of conditions; the JSON lists them."
    if len({found.agents for found in conditions.values()}) > 1:
        yield "The conditions differ in size, and more agents cover more. Compare what the Nth agent adds."
    if design.chance is None:
        yield "Chance agreement is unknown, as the choices made do not show the options. Give them with --options."
    elif design.tasks_without_options:
        yield (
            f"No options were given for {design.tasks_without_options:,} of {tasks:,} tasks, so chance is estimated "
            "from the choices made. It is lower if some option was never chosen; give the options with --options."
        )


def _short_names(conditions: Conditions) -> dict[str, str]:
    """Without their asides in brackets, unless that would make two the same."""
    names = {key: found.name.partition(" (")[0][:40] for key, found in conditions.items()}
    distinct = len(set(names.values())) == len(names)
    return {key: f'"{name if distinct else key[:40]}"' for key, name in names.items()}


def _agents(found: ConditionAudit) -> str:
    return "1 agent" if found.agents == 1 else f"{found.agents:,} agents"


def _tasks_are(tasks: int) -> str:
    return "1 task is" if tasks == 1 else f"{tasks} tasks are"
