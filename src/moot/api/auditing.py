"""`moot.audit`."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.resources import files
from itertools import chain, islice
from json import loads
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

from moot.api.engines import local_embedder
from moot.api.score_settings import ScoreSettings
from moot.api.scoring import Scorer
from moot.api.sources import PanelSource, add_each, input_settings
from moot.auditing.choices import audit_choices
from moot.errors import InputError, UsageError
from moot.files import choice_rows, open_source
from moot.files.choice_maps import MapSource, read_map, save_map
from moot.files.choice_table import names_choices, table_rows, with_stated_headings
from moot.files.frames import frame_table, is_frame
from moot.files.layout import InputSettings, TableLayout
from moot.files.packing import temporary_folder_error
from moot.types.audit import HistoryAudit
from moot.types.choice_audit import ChoiceAudit
from moot.types.choice_study import ChoiceStudy, StudyHeader


def audit(
    source: PanelSource | Mapping[str, object] | None = None,
    *,
    concepts: MapSource | None = None,
    agents: Sequence[str] = (),
    layout: TableLayout | None = None,
    **settings: Unpack[ScoreSettings],
) -> ChoiceAudit | HistoryAudit:
    """Tell whether a panel is one opinion counted several times.

    Args:
        source: A path, a dict, a list or a frame. It holds either a history of panels, as `fit` takes, or rows of
            choices and concerns. By default, an invented example of the latter.
        concepts: For concerns, a map from each concept to a regular expression, or the path of such a map. By
            default, concerns are grouped by meaning.
        agents: In a table with a column for each agent, the names of those columns.
        layout: What else a table or a frame does not make plain, such as which column is the id.
        **settings: Any setting of `Scorer`. Only `match` and `options` apply to choices and concerns.

    Returns:
        A `HistoryAudit` for a history, or a `ChoiceAudit` for choices and concerns.

    Raises:
        InputError: A panel or a row is malformed.
        UsageError: A setting is wrong, or the source cannot be read or audited.
        ModelUnavailableError: A local model is needed and cannot be loaded.

    >>> history = [{"expected": n, "answers": [n, n + n % 2, n + n % 2]} for n in range(40)]
    >>> moot.audit(history).echo_groups
    (('agent-2', 'agent-3'),)
    """
    if source is None:
        return audit_example(concepts, agents, settings)
    reading = input_settings(agents, layout, settings)
    if isinstance(source, str | os.PathLike):
        with rereadable(os.fspath(source)) as path:
            study = choice_rows.read_choices(path, reading, insist=concepts is not None)
            return _audit(path, study, concepts, reading, settings)
    study = None
    if isinstance(source, Mapping):
        study = choice_rows.study_of_document(source)
    elif is_frame(source):
        table = with_stated_headings(frame_table(source), reading)
        if concepts is not None or names_choices(table.header.cells):
            study = ChoiceStudy(table_rows(table, reading))
    elif isinstance(source, Iterable):
        rest = iter(source)
        head = list(islice(rest, choice_rows.LOOK_AHEAD))
        source = chain(head, rest)
        if concepts is not None or any(map(choice_rows.is_choice_row, head)):
            study = choice_rows.study_of_rows(source)
    return _audit(source, study, concepts, reading, settings)


def _audit(
    source: PanelSource,
    study: ChoiceStudy | None,
    concepts: MapSource | None,
    reading: InputSettings,
    settings: ScoreSettings,
) -> ChoiceAudit | HistoryAudit:
    if study:
        return audit_study(study, concepts, reading.agents, settings)
    from moot.auditing.history import HistoryAuditor

    scorer = Scorer(**settings)
    auditor = HistoryAuditor(scorer.engine.matching, local_embedder())
    add_each(source, reading, lambda panel: auditor.add(scorer.with_defaults(panel)))
    return auditor.audit()


def audit_study(
    study: ChoiceStudy, concepts: MapSource | None, agents: Sequence[str], settings: ScoreSettings
) -> ChoiceAudit:
    for name, value in {"agents": agents, **settings}.items():
        if value and name not in ("match", "options"):
            raise UsageError("does not apply to choices and concerns, which is what this input holds", field=name)
    if (match := settings.get("match", "meaning")) not in ("meaning", "rules"):
        raise UsageError(f"concerns are grouped by meaning or rules, not {match!r}", field="match")
    try:
        options = StudyHeader.parse({"options": settings.get("options") or ()}).options
    except InputError as error:
        raise error.recast(UsageError) from None
    result = audit_choices(
        replace(study, options=study.options or options),
        patterns=None if concepts is None else read_map(concepts),
        embedder=local_embedder() if match == "meaning" else None,
    )
    if result.grouped_by != "meaning" or not result.concepts:
        return result
    advice = "To check or correct its groups, save them with --save-concepts."
    return result.model_copy(update={"notes": (*result.notes, advice)})


def audit_example(concepts: MapSource | None, agents: Sequence[str], settings: ScoreSettings) -> ChoiceAudit:
    """The example brings its own map, which is never used on anything else."""
    example = loads((files("moot") / "examples" / "choices.json").read_bytes())
    study = choice_rows.study_of_document(example)
    result = audit_study(study, example if concepts is None else concepts, agents, settings)
    note = "These answers are an invented example. To audit your own, name a file, or - for standard input."
    return result.model_copy(update={"notes": (note, *result.notes)})


@contextmanager
def rereadable(name: str) -> Iterator[str]:
    """A path that can be read twice: to tell what it holds, and to audit it. A pipe is copied to a file."""
    if name != "-" and Path(name).is_file():
        yield name
        return
    with open_source(name) as stream, TemporaryDirectory() as folder:
        try:
            with (copy := Path(folder, "input")).open("wb") as out:
                shutil.copyfileobj(stream, out)
        except OSError as error:
            raise temporary_folder_error(error) from None
        yield str(copy)


def save_concepts(audit: ChoiceAudit, path: str | os.PathLike[str]) -> None:
    """Write an audit's groups of concerns as a concept map, to edit and give back to `audit` as `concepts`.

    Args:
        audit: An audit of choices and concerns.
        path: The JSON file to write or replace.

    Raises:
        UsageError: The file cannot be written.

    >>> rows = [
    ...     {"task": "vendor", "agent": "ann", "choice": "a", "concerns": ["Too pricey"]},
    ...     {"task": "vendor", "agent": "bo", "choice": "a", "concerns": ["Too pricey", "May ship late"]},
    ... ]
    >>> moot.save_concepts(moot.audit(rows, match="rules"), "map.json")
    >>> moot.audit(rows, concepts="map.json").grouped_by
    'map'
    """
    save_map(path, audit.concepts, audit.patterns)
