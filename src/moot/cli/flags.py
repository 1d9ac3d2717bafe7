"""Arguments that several commands share, so that they read and behave alike."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar, cast

from cyclopts import Group, Parameter

from moot.cli.shell import say
from moot.errors import UsageError
from moot.types.settings import SETTING_TYPES, SETTINGS
from moot.types.vocabulary import Match, Strategy
from moot.user_code import load_function, load_object

if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import BinaryIO

    from moot.api.score_settings import ScoreSettings
    from moot.files import Item
    from moot.files.layout import InputSettings, TableLayout
    from moot.types.panel import RecordedPanel
    from moot.types.protocols import Chat

T = TypeVar("T")
INPUT = Group("Input", sort_key=1)
SCORING = Group("Scoring", sort_key=2)
GATE = Group("Gate", sort_key=3)
MODELS = Group("Models", sort_key=4)
OUTPUT = Group("Output", sort_key=5)
SCALE = Group("Scale", sort_key=6)

File = Annotated[
    str | None,
    Parameter(help="JSON, JSON Lines, CSV, TSV, xlsx, Parquet or gzip. Standard input when it is - or left out."),
]
Encoding = Annotated[str, Parameter(group=INPUT, metavar="NAME", help="Of a file with no byte-order mark.")]
JsonFlag = Annotated[bool, Parameter(group=OUTPUT, show_default=False, help="Write only JSON, one line an item.")]
Details = Annotated[bool, Parameter(group=OUTPUT, show_default=False, help="Draw every item, however many there are.")]


@Parameter(name="*", group=SCORING)
@dataclass(frozen=True, kw_only=True)
class ThresholdFlags:
    min_agents: Annotated[int | None, Parameter(metavar="N")] = None
    """Agents that the leading camp needs (5; in a smaller panel, all of its seats)."""
    min_channels: Annotated[int | None, Parameter(metavar="N")] = None
    """Channels that it needs (3)."""
    min_confidence: Annotated[float | None, Parameter(metavar="X")] = None
    """Its mean confidence (0.7)."""
    majority: Annotated[float | None, Parameter(metavar="X")] = None
    """The share of the agents that took a stand, or of a panel's seats, that it must pass (0.5)."""
    min_threads: Annotated[int | None, Parameter(metavar="N")] = None
    """Relevant threads for full marks in activity (10)."""

    def settings(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


@Parameter(name="*", group=INPUT)
@dataclass(frozen=True, kw_only=True)
class ColumnFlags:
    columns: Annotated[list[str] | None, Parameter(metavar="FIELD=HEADING")] = None
    """Which column of a table holds a field, such as id=doc,task=input. With no heading, none does."""
    sheet: Annotated[str | None, Parameter(metavar="NAME")] = None
    """The sheet to read, in a workbook that has several."""

    def layout(self) -> "TableLayout":
        from moot.files.layout import TableLayout

        columns: dict[str, list[str]] = {}
        # A comma parts entries only before the next field, since a heading may hold one.
        for entry in (entry for flag in self.columns or () for entry in re.split(r",\s*(?=[\w.]+=)", flag)):
            field, sign, heading = entry.partition("=")
            if not sign:
                raise UsageError(f"takes FIELD=HEADING, such as id=doc, not {entry!r}", field="--columns")
            columns.setdefault(field.strip(), []).append(heading.strip())
        return TableLayout(columns=columns, sheet=self.sheet)


@Parameter(name="*", group=INPUT)
@dataclass(frozen=True, kw_only=True)
class InputFlags(ColumnFlags):
    agents: Annotated[list[str] | None, Parameter(metavar="A,B")] = None
    """In a table with a column an agent, which columns those are."""
    decimal_mark: Literal["point", "comma"] | None = None
    """Of a table's numbers. By default, the one that the table shows."""
    missing: Annotated[list[str] | None, Parameter(metavar="A,B")] = None
    """The cells that are no vote, in place of NA, NULL, #DIV/0! and the like. '' for none."""
    encoding: Encoding = "utf-8"

    def settings(self, panels: "PanelFlags | None" = None) -> "InputSettings":
        """`panels` may name answers that would otherwise be taken for missing values."""
        from moot.files.layout import InputSettings, named_answers

        missing = None if self.missing is None else listed(self.missing)
        return InputSettings(
            encoding=self.encoding,
            agents=listed(self.agents),
            layout=replace(self.layout(), decimal_mark=self.decimal_mark, missing=missing),
            named_answers=named_answers(panels.settings() if panels else {}),
            note=say,
        )

    def read(self, stream: "BinaryIO", panels: "PanelFlags") -> "Iterator[Item[RecordedPanel]]":
        from moot.files.panels import as_panel, read_panel_data

        return (item.then(as_panel) for item in read_panel_data(stream, self.settings(panels)))


def _with_a_flag_for_each_setting(flags: type[T]) -> type[T]:
    types = {"text": str | None, "file": Path | None, "number": int | None, "switch": bool | None}
    for name, about in SETTINGS.items():
        written = SETTING_TYPES[name] if about.written_as == "word" else types.get(about.written_as, list[str] | None)
        negative = f"--no-{name.replace('_', '-')}" if about.written_as == "switch" else ()
        group = GATE if about.is_gate else SCORING
        parameter = Parameter(help=about.help, metavar=about.metavar, group=group, negative=negative)
        flags.__annotations__[name] = Annotated[written, parameter]
        setattr(flags, name, None)
    return flags


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
@_with_a_flag_for_each_setting
class PanelFlags:
    def settings(self) -> "ScoreSettings":
        """The flags that were given, as keywords."""
        from moot.files.cells import read_keys
        from moot.files.text import read_text
        from moot.types.fields import MAX_EVIDENCE_BYTES

        given = {name: value for name, value in vars(self).items() if value is not None}
        for name, value in given.items():
            if SETTINGS[name].written_as == "list":
                given[name] = listed(value)
            elif SETTINGS[name].written_as == "keys":
                given[name] = read_keys(listed(value))
            elif SETTINGS[name].written_as == "file":
                given[name] = read_text(value, MAX_EVIDENCE_BYTES)
        if ":" in given.get("kind", ""):
            given["kind"] = load_object("--kind", given["kind"])
        return cast("ScoreSettings", given)


@Parameter(name="*", group=SCORING)
@dataclass(frozen=True, kw_only=True)
class MatchFlags:
    match: Match = "meaning"
    """When two answers are the same. Only meaning may load a model."""
    answer_path: Annotated[str | None, Parameter(metavar="PATH")] = None
    """Where the answer lies in a JSON reply, such as result.label."""
    reader: Annotated[str | None, Parameter(metavar="FUNCTION")] = None
    """Your own module:function from a raw reply to its final answer."""
    matcher: Annotated[str | None, Parameter(metavar="FUNCTION")] = None
    """Your own module:function that says whether two answers are the same."""
    symbolic: Annotated[bool, Parameter(show_default=False)] = False
    """Compare mathematical expressions by algebra. Needs the symbolic extra."""

    def settings(self) -> "ScoreSettings":
        return {
            "match": self.match,
            "answer_path": self.answer_path,
            "reader": load_function("--reader", self.reader),
            "matcher": load_function("--matcher", self.matcher),
            "symbolic": self.symbolic,
        }


@Parameter(name="*", group=SCORING)
@dataclass(frozen=True, kw_only=True)
class TallyFlags:
    strategy: Strategy = "independent_vote"
    """How votes are counted."""
    profile: Annotated[str | None, Parameter(metavar="FILE")] = None
    """Weights, calibration and any certificate, from moot fit."""
    stop_early: Annotated[bool, Parameter(show_default=False)] = False
    """Replay the profile's asking order, and use only the answers that it would have asked for."""
    verify: Annotated[str | None, Parameter(metavar="COMMAND")] = None
    """Your own command that checks a candidate, in the file that {} stands for. Exit status 0 passes it."""
    verify_timeout: Annotated[float | None, Parameter(metavar="SECONDS")] = None
    """The time that it has for each candidate (60)."""

    def settings(self) -> "ScoreSettings":
        return {
            "strategy": self.strategy,
            "profile": self.profile,
            "stop_early": self.stop_early,
            "verify": self.verify,
            "verify_timeout": self.verify_timeout,
        }


@Parameter(name="*", group=MODELS)
@dataclass(frozen=True, kw_only=True)
class ModelFlags:
    entailment_model: Annotated[str | None, Parameter(metavar="DIR")] = None
    """A folder with an ONNX entailment model, in place of the download."""
    llm: Annotated[str | None, Parameter(metavar="MODEL")] = None
    """A chat model for what the local one cannot settle, such as openai:gpt-4o-mini."""
    llm_base_url: Annotated[str | None, Parameter(metavar="URL")] = None
    """An OpenAI-compatible server that has the model."""
    llm_api_key_env: Annotated[str | None, Parameter(metavar="NAME")] = None
    """The environment variable that holds its key."""
    llm_fallback: Annotated[str | None, Parameter(metavar="MODEL")] = None
    """A model to try once after HTTP 404 or 5xx."""

    def chat(self) -> "Chat | str | None":
        others = {"base_url": self.llm_base_url, "api_key_env": self.llm_api_key_env, "fallback": self.llm_fallback}
        if not any(others.values()):
            return self.llm
        from moot.models.chat import ChatModel

        if (model := ChatModel.from_environment(model=self.llm, **others)) is None:
            raise UsageError("the other --llm flags need a model; name it with --llm")
        return model

    def settings(self) -> "ScoreSettings":
        return {"entailment_model": self.entailment_model, "llm": self.chat()}


@Parameter(name="*", group=OUTPUT)
@dataclass(frozen=True, kw_only=True)
class RunFlags:
    json: JsonFlag = False
    details: Details = False
    output: Annotated[Path | None, Parameter(name=["--output", "-o"], metavar="FILE")] = None
    """Write the results here too, as .jsonl, .csv, .tsv, .xlsx or .parquet. After a kill, the same command goes on."""
    jobs: Annotated[int | None, Parameter(group=SCALE, metavar="N")] = None
    """Processes to use. By default, one a core for a long file."""
    cluster: Annotated[str | None, Parameter(group=SCALE, metavar="ADDRESS")] = None
    """A Dask scheduler to run on. Needs the cluster extra."""


@Parameter(name="*", group=OUTPUT)
@dataclass(frozen=True, kw_only=True)
class ReportFlags:
    format: Literal["markdown", "sarif"] | None = None
    """Write only a comment for a pull request, or a SARIF 2.1.0 log."""
    html: Annotated[Path | None, Parameter(metavar="OUT")] = None
    """Write a page too, on which each reply's points are marked. Needs the report extra."""


def scoring_settings(panels: PanelFlags, matching: MatchFlags, models: ModelFlags) -> "ScoreSettings":
    return panels.settings() | matching.settings() | models.settings()


def listed(flag: list[str] | None) -> list[str]:
    """The values of a flag that is repeated, or given once with commas."""
    from moot.files.cells import read_list

    return read_list(flag[0]) if flag and len(flag) == 1 else flag or []
