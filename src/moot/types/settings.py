"""The settings of a panel, defined once.

Keywords, flags, table columns, panel files and the server's requests are all made from `PanelSettings`. It imports
nothing heavy, so that the command line can show its help at once.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_type_hints

from annotated_types import Ge

from moot.types.vocabulary import Risk, ScaleKind, Severity


@dataclass(frozen=True)
class Setting:
    """What a door needs to know of a setting."""

    help: str
    written_as: Literal["text", "word", "number", "switch", "list", "keys", "file"] = "text"
    """In a flag or a cell. A `word` is one of the setting's fixed words; `keys` are entries such as `lines=sku`.

    For a `file`, the flag names one, and a cell holds what it would.
    """
    metavar: str | None = None
    is_gate: bool = False
    """Whether it only says what may pass, and so has no bearing on a certificate."""
    is_of_the_task: bool = False
    """Whether it differs from task to task, and so has none either."""


class PanelSettings:
    """How one panel is to be voted on."""

    kind: Annotated[
        str | None,
        Setting(
            "The kind of answer, such as number, date or text. By default, auto, which infers one.", metavar="NAME"
        ),
    ] = None
    options: Annotated[
        tuple[str, ...],
        Setting(
            "The allowed answers, for panels that have none. Use commas, or repeat the flag.",
            "list",
            "A,B",
            is_of_the_task=True,
        ),
    ] = ()
    tools: Annotated[
        tuple[Any, ...],
        Setting("The tools that were offered, as JSON in any provider's form.", "file", "FILE", is_of_the_task=True),
    ] = ()
    sql_schema: Annotated[
        str | None,
        Setting("The DDL of the tables that queries may read.", "file", "FILE", is_of_the_task=True),
    ] = None
    entry_point: Annotated[
        str | None,
        Setting("The name of the function that was asked for.", metavar="NAME", is_of_the_task=True),
    ] = None
    quorum: Annotated[
        Annotated[int, Ge(1)] | None,
        Setting("Votes needed. By default, more than half of the seats.", "number", "N"),
    ] = None
    scale: Annotated[
        ScaleKind | None,
        Setting("Take the answers as ratings, and give their weighted median.", "word"),
    ] = None
    by_field: Annotated[
        bool | None,
        Setting("Assemble records from each field's winner.", "switch"),
    ] = None
    align_by: Annotated[
        dict[str, str] | None,
        Setting("The field that tells line items apart: sku, or lines=sku for one list.", "keys", "KEY"),
    ] = None
    vote_key: Annotated[
        str | None,
        Setting("Where a reply is a JSON object, the key that holds its vote.", metavar="KEY"),
    ] = None
    require: Annotated[
        Any,
        Setting("Exit with 3 unless this answer wins.", metavar="VALUE", is_gate=True),
    ] = None
    veto: Annotated[
        tuple[Any, ...],
        Setting("Exit with 3 if any seat gives one of these, or with --require, casts no vote.", "list", "A,B", True),
    ] = ()
    max_risk: Annotated[
        Risk | None,
        Setting("The worst risk at which the gate passes. By default, medium.", "word", is_gate=True),
    ] = None
    stop_on: Annotated[
        Severity | None,
        Setting("Exit with 3 if a review has a finding of this severity or worse.", "word", is_gate=True),
    ] = None
    stop_voices: Annotated[
        Annotated[int, Ge(1)] | None,
        Setting("The independent voices that such a finding needs. By default, one.", "number", "N", True),
    ] = None

    @property
    def judges_verdicts(self) -> bool:
        """Whether a gate goes by the seats' verdicts."""
        return self.require is not None or bool(self.veto)

    @property
    def wants_findings(self) -> bool:
        """Whether the replies are split into findings."""
        return self.kind == "findings" or self.stop_on is not None

    @property
    def named_kind(self) -> str | None:
        """The kind that the settings name or imply. None where it is to be inferred."""
        if self.wants_findings and self.kind in (None, "auto", "findings"):
            return None if self.judges_verdicts else "findings"  # Then the findings are listed beside the vote.
        if self.kind not in (None, "auto"):
            return self.kind
        if self.scale:
            return "rating"
        return "record" if self.by_field else None


SETTING_TYPES = get_type_hints(PanelSettings)
SETTINGS: dict[str, Setting] = {name: hint.__metadata__[0] for name, hint in PanelSettings.__annotations__.items()}
