"""`moot audit`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from moot.cli.flags import INPUT, OUTPUT, InputFlags, MatchFlags, ModelFlags, PanelFlags, listed, scoring_settings
from moot.cli.one_result import check_page, print_json, write_page
from moot.cli.shell import ExitStatus
from moot.disk import check_writable
from moot.errors import UsageError

if TYPE_CHECKING:
    from moot.api.score_settings import ScoreSettings
    from moot.types.audit import HistoryAudit
    from moot.types.choice_audit import ChoiceAudit


def audit(
    file: str | None = None,
    /,
    *,
    answers: Annotated[str | None, Parameter(group=INPUT, metavar="FILE")] = None,
    concepts: Annotated[str | None, Parameter(group=INPUT, metavar="MAP")] = None,
    reading: InputFlags = InputFlags(),
    panels: PanelFlags = PanelFlags(),
    matching: MatchFlags = MatchFlags(),
    models: ModelFlags = ModelFlags(),
    save_concepts: Annotated[Path | None, Parameter(group=OUTPUT, metavar="OUT")] = None,
    html: Annotated[Path | None, Parameter(group=OUTPUT, metavar="OUT")] = None,
    json: Annotated[bool, Parameter(group=OUTPUT, show_default=False)] = False,
) -> ExitStatus:
    """Find whether a panel is one opinion counted N times, and which agents to keep.

    Args:
        file: A history of panels, or choices and concerns; - for standard input. Left out, an invented example.
        answers: The file, when it holds choices and concerns.
        concepts: A map from concepts to patterns. Without one, concerns are grouped by meaning.
        save_concepts: Write the groups of concerns as a map, to edit and give back.
        html: Write the report as one page, too.
        json: Write only JSON: a line for each bad panel, then the audit.
    """
    from moot.api.auditing import audit_example, audit_study, rereadable
    from moot.files.choice_rows import read_choices
    from moot.files.results import refuse_another_format

    if file is not None and answers is not None:
        raise UsageError("name the file once: as FILE or with --answers")
    source = file if answers is None else answers
    outputs = [path for path in (save_concepts, html) if path]
    _check_outputs(outputs, source, concepts)
    if save_concepts:
        refuse_another_format(save_concepts, ".json")
    if html:
        check_page(html)
    settings = scoring_settings(panels, matching, models)
    result: ChoiceAudit | HistoryAudit
    status = ExitStatus.DONE
    if source is None:
        result = audit_example(concepts, listed(reading.agents), settings)
    else:
        with rereadable(source) as path:
            study = read_choices(path, reading.settings(panels), insist=answers is not None)
            if study:
                result = audit_study(study, concepts, listed(reading.agents), settings)
            elif concepts is not None or save_concepts:
                raise UsageError("a concept map takes rows with cond, choice and concerns, and this input has none")
            else:
                result, status = _audit_history(path, reading, panels, settings, json)
    if save_concepts and result.kind == "choices":
        from moot.api import auditing

        auditing.save_concepts(result, save_concepts)
    if html:
        from moot.report.audit_page import audit_page

        write_page(html, audit_page(result))
    _show(result, json, outputs)
    return status


def _check_outputs(outputs: list[Path], *inputs: str | None) -> None:
    from moot.cli.runner import refuse_overwriting

    if len({output.resolve() for output in outputs}) < len(outputs):
        raise UsageError("--html and --save-concepts name the same file")
    for output in outputs:
        if str(output) == "-":
            raise UsageError("--html and --save-concepts take a file; for standard output, use --json")
        check_writable(output)
        for name in inputs:
            refuse_overwriting(name, output)


def _audit_history(
    path: str, reading: InputFlags, panels: PanelFlags, settings: "ScoreSettings", json: bool
) -> tuple["HistoryAudit", ExitStatus]:
    from moot.api.engines import local_embedder
    from moot.api.scoring import Scorer
    from moot.auditing.history import HistoryAuditor
    from moot.cli.runner import gather

    scorer = Scorer(**settings)
    auditor = HistoryAuditor(scorer.engine.matching, local_embedder())
    status = gather(
        path,
        read=partial(reading.read, panels=panels),
        take=lambda panel: auditor.add(scorer.with_defaults(panel)),
        json=json,
    )
    return auditor.audit(), status


def _show(result: "ChoiceAudit | HistoryAudit", json: bool, written: list[Path]) -> None:
    if json:
        print_json(result)
        return
    from moot.cli.terminal import Terminal, excerpt

    if result.kind == "choices":
        from moot.cli.choice_audit_view import show_choice_audit

        show_choice_audit(result)
    else:
        from moot.cli.history_audit_view import show_history_audit

        show_history_audit(result)
    for path in written:
        Terminal().print(f"Wrote {excerpt(str(path), 200)}.", style="dim")
