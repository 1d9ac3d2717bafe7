"""Where a gate lets something through, an approval counts only if the review as a whole gives it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from moot.engine.chat_reading import is_in
from moot.errors import ChatError
from moot.kinds.base import Kind, Models
from moot.kinds.choice.reading import CONDITIONAL
from moot.kinds.choice.stance import GO_STEMS, STOP_STEMS, verdict_stem
from moot.reading.final_answer import ANSWER_KEYS
from moot.reading.literals import NotALiteralError, parse_literal
from moot.reading.reply import Reading, Reply, parse_reply
from moot.reading.review import MOST_UNITS, Heard, hear
from moot.reading.review_fields import open_in, says_all_was_checked
from moot.reading.task import Task
from moot.reading.units import Unit, units_of
from moot.text.words import shortened, words_of
from moot.types.base import ChatForm
from moot.types.panel import RecordedPanel
from moot.types.protocols import Chat

MAX_CHAT_CHARS = 60_000
_FEWEST_WORDS_OF_A_FAULT = 4
_USUAL_STOPS = ("request changes", "changes requested")
_NAMES_A_VERDICT = re.compile(r"(?i)verdict|decision|result|recommend|status|outcome")
_INSTRUCTIONS = """Each numbered review approves something. For each, look for words in it which mean that the thing
should not go through as it stands: a required change, a condition, a serious fault that is not fixed, tests that fail
or were not run, or that the reviewer did not see all of it. Nits, later follow-ups and faults that are fixed do not
count. Give "quote": those words, copied exactly, or null if there are none. Do not review the thing yourself."""


class Verdicts(NamedTuple):
    """Those of a gate, as values of the panel's kind."""

    go: Any
    stop: Any
    """None where the gate names none, and the options do not show one."""
    stop_names: frozenset[str]


class Reservation(ChatForm):
    number: int
    quote: str | None = None


class Reservations(ChatForm):
    reviews: list[Reservation]


def verdicts_of(panel: RecordedPanel, kind: Kind[Any], task: Task) -> Verdicts | None:
    """None unless the gate is one of approval. To require "spam", or "yes" to "Is it spam?", approves nothing."""
    names = [option.value for option in task.options]
    others = [name for name in names if name not in panel.veto]
    required = panel.require
    if required is None and panel.veto and len(others) == 1:
        required = others[0]
    if not isinstance(required, str | bool) or (go := _as_value(required, kind, task)) is None:
        return None
    word = verdict_stem(required)
    if word in ("yes", "true"):
        approves = not GO_STEMS.isdisjoint(task.content_of(task.question) - {"yes", "true"})
    else:
        approves = word in GO_STEMS or (
            word not in STOP_STEMS and any(verdict_stem(each) in STOP_STEMS for each in panel.veto)
        )
    stops = [*panel.veto, *(name for name in names if verdict_stem(name) in STOP_STEMS)]
    stop = _as_value(stops[0], kind, task) if stops else None
    return Verdicts(go, stop, frozenset(map(verdict_stem, [*stops, *_USUAL_STOPS]))) if approves else None


def _as_value(verdict: object, kind: Kind[Any], task: Task) -> Any:
    return kind.read_all([parse_reply(verdict, task)], task, Models())[0].value


def heard_out(
    replies: Sequence[Reply], readings: Sequence[Reading[Any]], verdicts: Verdicts, kind: Kind[Any], models: Models
) -> list[Reading[Any]]:
    """Each reading, once the rest of its review has had its say. Its `objection` is the words that stand in the way."""
    heard = {
        reply: _heard(reply, reading, verdicts, kind, models)
        for reply, reading in dict(zip(replies, readings, strict=True)).items()
    }
    return [heard[reply] for reply in replies]


def _heard(reply: Reply, reading: Reading[Any], verdicts: Verdicts, kind: Kind[Any], models: Models) -> Reading[Any]:
    approves = _approves(reading, verdicts, kind)
    is_unread = reading.status == "unreadable" and not reply.no_vote
    if reading.value is None and not is_unread:
        return reading
    units = [unit for unit in _units(reply) if not _is_only(unit, verdicts, kind, reply.task)]
    if len(units) > MOST_UNITS or not reply.is_parsed_whole:
        too_long = Reading[Any](status="unreadable", reason="the review is too long to be heard out")
        return too_long if approves else reading
    block = next((unit for unit in units if _blocks(unit, verdicts)), None)
    found = hear(
        [unit for unit in units if unit is not block and not _is_a_bare_verdict(unit, verdicts)],
        reply.task,
        models.entailer,
    )
    holding = [each for each in found if each.doubt >= 1]
    objection = open_in(reply) or _fault_among(holding, reply)
    if block and (approves or is_unread):
        return Reading(verdicts.stop, quote=block.quote, read_by="structure", objection=objection or block.quote)
    if approves and objection:
        return _held_back(objection)
    given = next((each.unit for each in found if each.approves), None)
    if is_unread and given and not objection and reading.reason != CONDITIONAL:
        return Reading(verdicts.go, quote=given.quote, read_by="inference")
    return reading if approves else replace(reading, objection=objection)


def _approves(reading: Reading[Any], verdicts: Verdicts, kind: Kind[Any]) -> bool:
    return reading.value is not None and kind.show(reading.value) == kind.show(verdicts.go)


def _units(reply: Reply) -> list[Unit]:
    if reply.data is None and reply.text.startswith("{"):
        with suppress(NotALiteralError):
            reply = Reply(reply.output, reply.task, data=parse_literal(reply.text))
    return [unit for unit in units_of(reply) if not says_all_was_checked(unit.text)]


def _after_label(unit: Unit) -> str:
    return unit.text.rpartition(": ")[2]


def _is_only(unit: Unit, verdicts: Verdicts, kind: Kind[Any], task: Task) -> bool:
    """Whether it is the approval and no more, so that a bare "approve" takes no model."""
    label = unit.text.rpartition(": ")[0].lower()
    is_labelled = (
        not label or label in ANSWER_KEYS or label == "final answer" or bool(_NAMES_A_VERDICT.fullmatch(label))
    )
    said = verdict_stem(_after_label(unit))
    return (is_labelled and said in (verdict_stem(kind.show(verdicts.go)), "lgtm", "yes")) or (
        said == "true" and verdict_stem(label) in GO_STEMS
    )


def _is_a_bare_verdict(unit: Unit, verdicts: Verdicts) -> bool:
    return verdict_stem(_after_label(unit)) in verdicts.stop_names and len(unit.words) <= 4


def _blocks(unit: Unit, verdicts: Verdicts) -> bool:
    """Whether it gives a stop verdict on some part: after a label, a file's name or a tick, or in a column."""
    label, colon, _ = unit.text.rpartition(": ")
    is_a_verdict = colon and (label == "done" or _NAMES_A_VERDICT.search(label) or re.search(r"\w[./]\w", label))
    said = [cell for column, cell in unit.cells if _NAMES_A_VERDICT.search(column)]
    if is_a_verdict:
        said.append(_after_label(unit))
    return verdicts.stop is not None and any(
        verdict_stem(each.removeprefix("no ")) in verdicts.stop_names for each in said
    )


def _fault_among(holding: Sequence[Heard], reply: Reply) -> str | None:
    """The first unit that says what is wrong, as against only that something is."""
    telling = [
        each.unit
        for each in holding
        if len(reply.task.content_of(each.unit.text) - GO_STEMS - STOP_STEMS) >= _FEWEST_WORDS_OF_A_FAULT
    ]
    return next((unit.quote for unit in telling or [each.unit for each in holding]), None)


def _held_back(objection: str) -> Reading[Any]:
    reason = f'the review holds its approval back: "{shortened(objection, 200)}"'
    return Reading(status="unreadable", reason=reason, objection=objection)


def heard_by_chat(
    replies: Sequence[Reply], readings: Sequence[Reading[Any]], verdicts: Verdicts, kind: Kind[Any], chat: Chat
) -> list[Reading[Any]] | None:
    """A chat model may take an approval away, with a quote, and never give one. None where none needs hearing."""
    texts = [reply.text or "\n".join(unit.quote for unit in units_of(reply)) for reply in replies]
    approving = {text for text, reading in zip(texts, readings, strict=True) if _approves(reading, verdicts, kind)}
    asked = sorted(text for text in approving if len(words_of(text)) > _FEWEST_WORDS_OF_A_FAULT)
    if not asked:
        return None
    if sum(map(len, asked)) > MAX_CHAT_CHARS:
        raise ChatError(f"the reviews have over {MAX_CHAT_CHARS:,} characters")
    material = {"reviews": [{"number": number, "text": text} for number, text in enumerate(asked, 1)]}
    quotes = {
        asked[each.number - 1]: each.quote
        for each in chat.ask(_INSTRUCTIONS, material, Reservations).reviews
        if 1 <= each.number <= len(asked) and each.quote and is_in(each.quote, asked[each.number - 1])
    }
    return [
        _held_back(quotes[text]) if text in quotes else reading for text, reading in zip(texts, readings, strict=True)
    ]
