"""Tell when the columns of a wide table are not all agents: their headings pair up, or their values never meet."""

import re
from collections.abc import Iterator, Sequence

from moot.errors import UsageError
from moot.files.column_traits import comparable, filled, is_prose, sort_of
from moot.files.columns import PANEL_FIELDS, Columns
from moot.files.headings import family_of_agents, heading_words, is_side_heading, may_head_a_label
from moot.files.table import Row

_LEAST_ROWS = 3
_COMPARED_CHARACTERS = 2_000
_MOST_SUGGESTED = 20
_WORD = re.compile(r"\d+[.,]\d+|\w+")


def without_side_columns(columns: Columns, agents: list[int], sample: Sequence[Row]) -> list[int]:
    """Of `ann_answer, ann_confidence, bo_answer, bo_confidence`, the answers. Of `ann_1, ann_2, bo_1, bo_2`, all."""
    for families in _paired_families(columns, agents):
        named = [affix for affix in families if PANEL_FIELDS.get(affix) == "output"]
        voting = named or [affix for affix in families if not is_side_heading(affix)]
        if len(voting) == len(families):
            continue
        kept = [at for affix in voting for at in families[affix]]
        others = {at: affix for affix in families if affix not in voting for at in families[affix]}
        # A model may be called "oak-reasoning", and then it votes as the others do.
        is_side = [
            not _ever_equal(at, kept, sample) or (named and is_side_heading(affix)) for at, affix in others.items()
        ]
        if len(voting) != 1 or not all(is_side):
            raise _refusal(columns, f"columns {columns.names(others)} may say something else of each agent", kept)
        return [at for at in agents if at not in others]
    return agents


def refuse_a_form(columns: Columns, agents: list[int], sample: Sequence[Row]) -> None:
    """A form's export has a row a voter and a column a question."""
    asked = [at for at in agents if columns.header.cells[at].endswith("?")]
    first = sort_of(row.cells[0] for row in sample)
    is_stamped = 0 in agents and not columns.key and first == "times"
    if asked or is_stamped:
        cause = f"{columns.names(asked[:1])} is a question" if asked else f"{columns.names([0])} holds times"
        raise columns.refusal(
            f"column {cause}, so each row may be a voter, as in the export of a form",
            "If so, score one question with --columns id=,output=HEADING; "
            "if each column is an agent, name those with --agents",
        )


def refuse_unlike_columns(columns: Columns, agents: list[int], sample: Sequence[Row], *, agreeing_rows: int) -> None:
    """`agreeing_rows` is the most rows in which one column has the same cell as another."""
    agents = [at for at in agents if filled(row.cells[at] for row in sample)]
    labels = [at for at in agents if may_head_a_label(columns.header.cells[at])]
    sorts = {at: sort_of(row.cells[at] for row in sample) for at in agents}
    usual = [at for at in agents if sorts[at] in ("numbers", "text")]
    family = family_of_agents({at: columns.header.cells[at] for at in agents})
    groups = sorted(_groups_that_meet(agents, sample), key=len, reverse=True)
    # One suggestion serves every refusal, so that it leaves out all the doubtful columns at once.
    likely = family or [at for group in groups[:1] for at in group if at in usual and at not in labels]
    if labels:
        raise _refusal(columns, f"column {columns.names(labels[:1])} may hold the right answer, and no vote", likely)
    for at in agents:
        of_other_sorts = [other for other in agents if sorts[other] != sorts[at]]
        if at not in usual and of_other_sorts and not _ever_equal(at, of_other_sorts, sample):
            raise _refusal(columns, f"column {columns.names([at])} holds {sorts[at]}, unlike others", likely)
    look_unlike = len(set(sorts.values())) > 1 or any(_paired_families(columns, agents))
    if len(groups) > 1 and ((len(sample) > 1 and look_unlike) or (len(sample) >= _LEAST_ROWS and agreeing_rows > 1)):
        cause = f"the values of {columns.names(groups[1])} never meet those of {columns.names(groups[0])}"
        raise _refusal(columns, cause + ", so not all may be agents", likely)
    if "task" not in columns.at and agreeing_rows > 1 and _may_be_the_task(agents[0], agents[1:], sample):
        raise _refusal(columns, f"column {columns.names(agents[:1])} may be the task", family or agents[1:])
    # To leave out a true agent would make panels look more united, so the user decides.
    if family and (outsiders := [at for at in agents if at not in family]):
        raise columns.refusal(
            f"{columns.names(family)} are headed as agents, unlike {columns.names(outsiders)}",
            f"Give {columns.agents_flag(family)}, or if all of them vote, {columns.agents_flag(agents)}",
        )


def _may_be_the_task(at: int, others: Sequence[int], sample: Sequence[Row]) -> bool:
    """Whether the column holds phrases that never agree with the others, and seldom even contain their answers."""
    if not is_prose((row.cells[at] for row in sample), least_words=2) or _ever_equal(at, others, sample):
        return False
    containing = sum(
        any(comparable(cell) in comparable(row.cells[at]) for cell in filled(row.cells[other] for other in others))
        for row in sample
    )
    return 2 * containing <= len(sample)


def _paired_families(columns: Columns, agents: list[int]) -> Iterator[dict[str, list[int]]]:
    """Columns by the last word of their headings, then by the first, where what is left pairs them with others."""
    for step in (1, -1):
        words = {at: tuple(heading_words(columns.header.cells[at])[::step]) for at in agents}
        whole = {each: at for at, each in words.items()}
        stems: dict[tuple[str, ...], dict[str, int]] = {}
        for at, each in words.items():
            if len(each) > 1:
                stems.setdefault(each[:-1], {})[each[-1]] = at
        families: dict[str, list[int]] = {}
        for stem, own in stems.items():
            members = own | ({"": whole[stem]} if stem in whole else {})
            if len(members) > 1:
                for affix, at in members.items():
                    families.setdefault(affix, []).append(at)
        if len(paired := {affix: found for affix, found in families.items() if len(found) > 1}) > 1:
            yield paired


def _ever_equal(at: int, others: Sequence[int], sample: Sequence[Row]) -> bool:
    rows = (row for row in sample if filled([row.cells[at]]))
    return any(comparable(row.cells[at]) == comparable(row.cells[other]) for row in rows for other in others)


def _groups_that_meet(agents: list[int], sample: Sequence[Row]) -> list[list[int]]:
    """Two columns meet if they have a value in common anywhere, or a word in one row, as "4" and "It is 4" do."""
    group_of = {at: at for at in agents}

    def join(one: int, other: int) -> None:
        if (kept := group_of[one]) != (ended := group_of[other]):
            group_of.update({at: kept for at, group in group_of.items() if group == ended})

    first_with_value: dict[str, int] = {}
    for row in sample:
        first_with_word: dict[str, int] = {}
        for at in agents:
            for cell in map(comparable, filled([row.cells[at][:_COMPARED_CHARACTERS]])):
                join(first_with_value.setdefault(cell, at), at)
                for word in _WORD.findall(cell):
                    join(first_with_word.setdefault(word, at), at)
        if len(set(group_of.values())) == 1:
            break
    groups: dict[int, list[int]] = {}
    for at, group in group_of.items():
        groups.setdefault(group, []).append(at)
    return list(groups.values())


def _refusal(columns: Columns, cause: str, likely: Sequence[int]) -> UsageError:
    example = f", as in {columns.agents_flag(likely)}" if 1 < len(likely) <= _MOST_SUGGESTED else " with --agents"
    return columns.refusal(cause, f"Name the agents' columns{example}")
