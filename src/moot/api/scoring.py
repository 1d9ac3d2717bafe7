"""`moot.score` and `moot.Scorer`."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack, get_args, overload

from moot.api.engines import chat_model, local_embedder, local_entailer, symbolic_comparer
from moot.api.score_settings import PanelKeywords, ScoreSettings, as_check, checked_defaults, name_of, require_one_of
from moot.engine.grouping import Matching
from moot.engine.pipeline import Engine
from moot.engine.poll import Poll, replay, roster_to_poll
from moot.errors import InputError, UsageError
from moot.kinds.base import Models
from moot.kinds.registry import Registry, as_kind
from moot.reading.own_reader import path_reader
from moot.tally.by_profile import Roster
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel
from moot.types.profile import Profile
from moot.types.protocols import Chat, Matcher, Reader
from moot.types.verification import Verifier
from moot.types.vocabulary import Match, Risk, Severity, Strategy

if TYPE_CHECKING:
    from moot.api.results import Results
    from moot.api.sources import PanelSource
    from moot.files.layout import TableLayout

_FILE_NAME = re.compile(r"[^\n?]*\.(?:jsonl?|ndjson|[ct]sv|txt|xlsx|parquet|gz)|\S*/\S*[^\s?]", re.IGNORECASE)


class Scorer:
    """Scores any number of panels under one set of settings.

    The settings from `kind` on are defaults: a panel's own field of that name comes first, but see `with_defaults`.

    Args:
        strategy: How votes are counted. `independent_vote` discounts echoes and applies weights; `majority_vote`
            counts heads; `weighted_vote` adds weights; under `llm_judge`, the chat model `llm` picks a cluster.
        match: How answers are compared. `meaning` uses rules, and the entailment model where they cannot tell;
            `rules` uses no model; `exact` and `overlap` compare whole replies, exactly or by their words.
        answer_path: Where the answer lies in a JSON reply, such as `result.label`.
        reader: Your own function from a raw reply to its final answer, or to None. Not with `answer_path`.
        matcher: Your own function that tells whether two answers are the same.
        entailment_model: The folder or Hugging Face name of the local model. By default, the one that
            `MOOT_ENTAILMENT_MODEL` names, or else moot's own.
        symbolic: Whether to compare mathematical expressions by algebra. It takes the extra `symbolic`.
        llm: A chat model for hard matches and second opinions: its name, or an object with an `ask` method. By
            default, the one that `MOOT_LLM` names, if any. An empty name turns it off.
        profile: A `Profile`, or the path of one, for learned weights and a calibrated confidence.
        stop_early: Whether to use answers only until the winner is settled, in the profile's order.
        verify: Your own check of a candidate: a function of its `value`, or a command that is given a file with it.
        verify_timeout: The seconds that such a command has for each candidate; by default, 60.
        kind: The kind of answer: a name such as `number`, or your own `Kind`. By default it is inferred.
        options: The allowed answers. Options that the task's text lists are recognised without this.
        tools: The tools that were offered, in any provider's form. A call that breaks its schema is no vote.
        sql_schema: The DDL of the tables that queries may read.
        entry_point: The name of the function that was asked for.
        quorum: The votes needed. By default, more than half of the seats.
        scale: `ordinal` takes the answers as ratings, and gives their weighted median.
        by_field: Whether to assemble a record from each field's winner.
        align_by: The field that tells a record's line items apart, such as "sku", or {"lines": "sku"} for one list.
        vote_key: Where a reply is a JSON object, the key that holds its vote.
        require: The answer that must win for the gate to pass.
        veto: An answer, or a list of them, with which any one seat stops the gate.
        max_risk: The worst risk at which the gate passes. By default, `medium`.
        stop_on: The severity from which a reviewer's finding stops the gate.
        stop_voices: The independent voices that such a finding needs. By default, one.

    Raises:
        UsageError: A setting is unknown or wrong, two settings conflict, or the profile cannot be read.

    >>> scorer = moot.Scorer(options=["ship", "hold"], require="ship")
    >>> result = scorer.score(moot.RecordedPanel.parse({"answers": ["hold", "Hold.", "ship"]}))
    >>> result.value, result.passed
    ('hold', False)
    """

    def __init__(
        self,
        *,
        strategy: Strategy = "independent_vote",
        match: Match = "meaning",
        answer_path: str | None = None,
        reader: Reader | None = None,
        matcher: Matcher | None = None,
        entailment_model: str | Path | None = None,
        symbolic: bool = False,
        llm: str | Chat | None = None,
        profile: Profile | str | Path | None = None,
        stop_early: bool = False,
        verify: Verifier | str | None = None,
        verify_timeout: float | None = None,
        **defaults: Unpack[PanelKeywords],
    ) -> None:
        require_one_of("strategy", strategy, get_args(Strategy))
        require_one_of("match", match, get_args(Match))
        if answer_path and reader:
            raise UsageError("give either an answer path or a reader, not both")
        if profile is not None and strategy != "independent_vote":
            raise UsageError(f"a profile gives the weights for independent_vote; it cannot be used with {strategy}")
        if stop_early and profile is None:
            raise UsageError("stopping early takes a profile, for its asking order; make one with `moot fit`")
        self.stop_early = stop_early
        self.entailer, self.chat = local_entailer(entailment_model), chat_model(llm)
        own_kinds = [] if isinstance(kind := defaults.get("kind"), str | None) else [as_kind(kind)]
        if own_kinds:
            defaults["kind"] = own_kinds[0].name
        matching = Matching(
            match=match,
            reader=path_reader(answer_path) if answer_path else reader,
            matcher=matcher,
            models=Models(self.entailer, symbolic_comparer() if symbolic else None, self.chat, local_embedder()),
            kinds=Registry(own_kinds),
        )
        described = {
            "match": match,
            "answer path": answer_path,
            "reader": reader and name_of(reader),
            "matcher": matcher and name_of(matcher),
            "verify": verify if isinstance(verify, str) else verify and name_of(verify),
            "symbolic": symbolic,
            "entailment model": match == "meaning" and getattr(self.entailer, "source", None),
            "chat model": self.chat and repr(self.chat),
        }
        learned = profile if isinstance(profile, Profile | None) else Profile.load(profile)
        judge = self.chat if strategy == "llm_judge" else None
        if strategy == "llm_judge":
            if judge is None:
                raise UsageError("the strategy llm_judge takes a chat model; name one with --llm")
            strategy = "independent_vote"
        if (match, strategy) == ("overlap", "independent_vote"):
            strategy = "majority_vote"  # The published rule counts heads.
        settings = {name: str(value) for name, value in described.items() if value}
        self.engine = Engine(
            matching, strategy, Roster(learned) if learned else None, judge, settings, as_check(verify, verify_timeout)
        )
        self._defaults = checked_defaults(defaults, learned, matching)

    def with_defaults(self, panel: RecordedPanel) -> RecordedPanel:
        """Give a panel the scorer's settings where it has none of its own. Vetoes add up; the stricter risk holds.

        Args:
            panel: A task and its answers.

        Returns:
            The panel as it will be scored.

        Raises:
            InputError: The panel and the scorer require different answers.
        """
        update = {name: value for name, value in self._defaults.items() if getattr(panel, name) in (None, ())}
        if "veto" in self._defaults:
            update["veto"] = (*panel.veto, *(value for value in self._defaults["veto"] if value not in panel.veto))
        if "require" in self._defaults and panel.require not in (None, self._defaults["require"]):
            raise InputError(
                f"is {panel.require!r} on the panel, but {self._defaults['require']!r} was asked for", field="require"
            )
        if "max_risk" in self._defaults and panel.max_risk:
            update["max_risk"] = min(panel.max_risk, self._defaults["max_risk"], key=get_args(Risk).index)
        if "stop_on" in self._defaults and panel.stop_on:
            update["stop_on"] = min(panel.stop_on, self._defaults["stop_on"], key=get_args(Severity).index)
        if "stop_on" in self._defaults and (panel.stop_voices or "stop_voices" in self._defaults):
            own = panel.stop_voices or (1 if panel.stop_on else self._defaults["stop_voices"])
            update["stop_voices"] = min(own, self._defaults.get("stop_voices", 1))
        return panel.model_copy(update=update) if update else panel

    def score(self, panel: RecordedPanel) -> Consensus:
        """Score one panel.

        Args:
            panel: A task and its answers.

        Returns:
            The panel's consensus.

        Raises:
            InputError: The panel does not fit its settings, as with a quorum above its number of seats.
            ModelUnavailableError: A local model is needed and cannot be loaded.
        """
        panel = self.with_defaults(panel)
        return replay(panel, self.engine) if self.stop_early else self.engine.decide(panel)

    def score_all(
        self, panels: "PanelSource", *, agents: Sequence[str] = (), layout: "TableLayout | None" = None
    ) -> "Results":
        """Score many panels.

        Args:
            panels: A list of panels, a frame, or the path of a file.
            agents: In a table with a column for each agent, the names of those columns.
            layout: What else a table or a frame does not make plain, such as which column is the id.

        Returns:
            A `Consensus` or a `FailedPanel` for each panel, in order.

        Raises:
            UsageError: The source as a whole cannot be read.
        """
        from moot.api.results import Results
        from moot.api.sources import in_own_terms, input_settings, panels_in
        from moot.files.frames import frame_library, is_frame

        notes: list[str] = []
        reading = input_settings(agents, layout, self._defaults, notes)
        results = (in_own_terms(item.then(self.score), panels) for item in panels_in(panels, reading))
        return Results(results, frame_library(panels) if is_frame(panels) else None, notes)

    def poll(self, task: str | None, *, agents: Iterable[str] | None = None) -> Poll:
        """Start asking agents one by one, in the profile's order. `Poll` has an example.

        Args:
            task: What the agents are to be asked.
            agents: The ids of the agents on hand. By default, all of the profile's.

        Returns:
            A poll in which no one has been asked yet.

        Raises:
            UsageError: The scorer has no profile.
        """
        roster = roster_to_poll(self.engine)
        if isinstance(agents, str):
            raise UsageError("should be a list of names", field="agents")
        names = dict.fromkeys(agent.agent_id for agent in roster.profile.agents) if agents is None else agents
        unanswered = panel_from(task, [{"agent_id": name, "output": None} for name in names])
        return Poll(self.with_defaults(unanswered), self.engine)


@overload
def score(task: str | None, answers: Iterable[object], **settings: Unpack[ScoreSettings]) -> Consensus: ...
@overload
def score(
    task: "PanelSource",
    *,
    agents: Sequence[str] = (),
    layout: "TableLayout | None" = None,
    **settings: Unpack[ScoreSettings],
) -> "Results": ...
def score(
    task: "PanelSource | None",
    answers: Iterable[object] | None = None,
    *,
    agents: Sequence[str] = (),
    layout: "TableLayout | None" = None,
    **settings: Unpack[ScoreSettings],
) -> "Consensus | Results":
    """Find the consensus of several agents' replies to one task, or of each of many panels.

    Args:
        task: What the agents were asked. Or, with no `answers`, many panels: a list, a frame or the path of a file.
        answers: The replies. Each is a bare reply, an `Answer`, or a mapping with `output` and any of `agent_id`,
            `model`, `sources`, `saw` and `weight`.
        agents: In a table with a column for each agent, the names of those columns.
        layout: What else a table or a frame does not make plain, such as which column is the id.
        **settings: Any setting of `Scorer`.

    Returns:
        A `Consensus` for one panel. For many, `Results`, in which a bad panel is a `FailedPanel`.

    Raises:
        InputError: The one panel is malformed or past a limit.
        UsageError: A setting is wrong, the answers are missing, or the file cannot be read.
        ModelUnavailableError: A local model is needed and cannot be loaded.

    >>> result = moot.score("How far is the depot?", ["5 km", "It is 5,000 m away.", "7 km"])
    >>> result.status, result.clusters[0].size
    ('decided', 2)
    """
    if answers is None and (task is None or (isinstance(task, str) and _is_a_task(task))):
        raise UsageError("are missing; call moot.score(task, answers), or name a file of panels", field="answers")
    scorer = Scorer(**settings)
    if answers is not None:
        return scorer.score(panel_from(task, answers))
    assert task is not None
    return scorer.score_all(task, agents=agents, layout=layout)


def panel_from(task: object, answers: Iterable[object], **fields: object) -> RecordedPanel:
    if isinstance(answers, str | bytes | dict) or not isinstance(answers, Iterable):
        raise InputError("should be a list", field="answers")
    return RecordedPanel.parse({"task": task, "answers": list(answers), **fields})


def _is_a_task(text: str) -> bool:
    """Whether the text is neither the name of a file nor looks like one."""
    return not (text == "-" or os.path.exists(text) or _FILE_NAME.fullmatch(text))  # noqa: PTH110 (Path raises on long text)
