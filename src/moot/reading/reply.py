"""A reply taken apart, once, for any kind of answer to read."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from moot.reading import no_vote
from moot.reading.final_answer import Marked, find_marked, unwrap
from moot.reading.literals import NotALiteralError, fenced_blocks, parse_literal, run_of_numbers
from moot.reading.position import Positions, rank_sentences
from moot.reading.sentences import Sentence, sentences_in
from moot.reading.task import Task
from moot.text.markdown import Block, parse_blocks
from moot.text.words import ends_of, mentions, sentences_of
from moot.types.envelope import CAUSES, open_envelope
from moot.types.vocabulary import BallotStatus, ReadBy

T = TypeVar("T")
MAX_PARSED_CHARS = 60_000
"""Of a longer text, the first and the last half of this many characters are taken apart."""
_REASONING_FIELD = re.compile('"(?:[rR]eason|[eE]xpl|[tT]hought)')
_AROUND_A_BARE_OPTION = 8
_WORDS_OF_A_BARE_ANSWER = 5
_SHARE_OF_A_RIVAL = 0.2
_OPENING_CHARS, _CHARS_OF_LONG_WORKING, _MOST_CHARS_OF_A_REFUSAL = 500, 600, 1500
_SURELY_ANSWERS, _SURELY_NONE = 0.3, 0.7
"""Bounds on the chance that a reply states no answer."""


@dataclass(frozen=True, slots=True)
class Reading(Generic[T]):
    """What one reply came to: a kind's value, or the reason that it is no vote.

    A kind's `read` may return one in place of a bare value, to say more.

    >>> moot.Reading(status="unreadable", reason="it names two colours").value is None
    True
    """

    value: T | None = None
    """None for no vote."""
    status: BallotStatus = "voted"
    """The ballot's."""
    reason: str | None = None
    """Why it is no vote."""
    quote: str | None = None
    """The words that the value came from. By default, the reply's `answer`."""
    read_by: ReadBy | None = None
    """The ballot's. By default, `marker` for a marked answer and else `structure`."""
    reservation: str | None = None
    """Words of the reply that hold back from the value. An answer with any is not accepted."""
    is_unsure: bool = False
    """Whether it may be misread, so that a chat model should read it too."""
    fault: str | None = None
    """Why the value cannot be right, such as a syntax error. An answer with one is escalated."""
    objection: str | None = None
    """In a review, the words that stand in the way of an approval."""
    is_off_scale: bool = False
    """Whether it is no vote because its figure is on another scale than the panel's."""


def unreadable(reason: str, *, is_unsure: bool = True) -> Reading[Any]:
    return Reading(status="unreadable", reason=reason, is_unsure=is_unsure)


def off_scale(reason: str) -> Reading[Any]:
    return Reading(status="unreadable", reason=reason, is_off_scale=True)


EMPTY: Reading[Any] = Reading(status="empty", reason="the reply is empty")
REFUSED: Reading[Any] = Reading(status="refused", reason="it declines, or says that it does not know")
ERROR_MESSAGE: Reading[Any] = Reading(status="refused", reason="it is an error message")
CUT_OFF: Reading[Any] = Reading(status="truncated", reason="it stops before its answer is complete")


@dataclass(eq=False)
class Reply:
    """One agent's reply, as a kind is given it. Its Markdown is parsed once, on first use.

    >>> moot.Reply("It is 4.", moot.Task("How many?"), "It is 4.").answer
    'It is 4.'
    """

    output: Any
    """As it came."""
    task: Task
    """What it replies to."""
    text: str = ""
    """Without any envelope or hidden reasoning. Empty where the reply came as a JSON value."""
    data: Any = None
    """The JSON value that the reply is or presents, if any."""
    marked: Marked | None = None
    """The part of the text that its author marked as the final answer, if any."""
    no_vote: Reading[Any] | None = None
    """Why it is no vote for any kind. A kind's `read` is never given such a reply."""
    tool_calls: tuple[Any, ...] = ()
    """Those in its envelope, as the provider wrote them."""
    may_hold_work: bool = True
    """False for the many replies that end on a word, a figure or a literal, and have no block of code."""

    @property
    def answer(self) -> str:
        """The marked answer, or else all of the reply, as text."""
        if self.data is not None:
            return self._data_as_text
        return self.marked.answer if self.marked and self.marked.answer is not None else self.text

    @cached_property
    def _data_as_text(self) -> str:
        answer = unwrap(self.data)
        return answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)

    @property
    def is_parsed_whole(self) -> bool:
        """False where it is so long that `blocks` leaves out its middle."""
        return len(self.text) <= MAX_PARSED_CHARS

    @cached_property
    def blocks(self) -> list[Block]:
        """Its paragraphs, headings, list items, table rows and code."""
        return parse_blocks(ends_of(self.text, MAX_PARSED_CHARS // 2, "\n\n"))

    @cached_property
    def sentences(self) -> list[Sentence]:
        """Those of its paragraphs and lists."""
        return sentences_in(self.blocks)

    @cached_property
    def positions(self) -> Positions:
        """Its sentences, by how likely each is to state the answer."""
        return rank_sentences(self.sentences, self.task, is_cut_off=no_vote.ends_unfinished(self.text))


def part_of(reply: Reply, text: str) -> Reply:
    """A part of a reply, such as its marked answer, to be read alone."""
    return reply if text == reply.text else Reply(reply.output, reply.task, text)


def parse_reply(output: Any, task: Task) -> Reply:
    """`output` is text, a JSON value, or an SDK's envelope around text."""
    if message := open_envelope(output):
        if message.ending != "finished":
            return Reply(None, task, no_vote=Reading(status=message.ending, reason=CAUSES[message.ending]))
        if message.tool_calls:
            no_answer = unreadable("it calls a tool, and gives no final answer", is_unsure=False)
            return Reply(None, task, no_vote=no_answer, tool_calls=message.tool_calls)
        output = message.text
    if not isinstance(output, str):
        return Reply(output, task, data=output, no_vote=_fault_in_data(output, task))
    text = no_vote.without_thinking(output)
    if text is None:
        return Reply(output, task, no_vote=CUT_OFF)
    if not (text := text.strip()):
        return Reply(output, task, no_vote=EMPTY)
    if text.isdigit():
        return Reply(output, task, text)
    if text[-1].isdigit() and not text[0].isalpha() and (numbers := run_of_numbers(text)):
        return Reply(output, task, text, data=numbers)
    if no_vote.is_provider_error(text, task):
        return Reply(output, task, text, no_vote=ERROR_MESSAGE)
    if (len(text) < 200 or text[0] == "<") and no_vote.is_only_a_plan(text, task):
        return Reply(output, task, text, no_vote=unreadable("it only sets out to answer", is_unsure=False))
    marked = find_marked(text)
    # Beside only a field of reasoning, the answer field is the answer; beside other data, the record is.
    is_answer_field = marked and marked.delimited and _REASONING_FIELD.search(text, 0, 2000) and text.count('":') <= 2
    may_be_record = marked is None or (marked.delimited and not is_answer_field)
    record = _embedded_json(text, task) if may_be_record else None
    if record is not None and (marked is None or unwrap(record) is record):
        return Reply(output, task, text, data=record, no_vote=_fault_in_data(record, task))
    if marked:
        fault = EMPTY if marked.answer is None else None
        return Reply(output, task, text, marked=marked, no_vote=fault, may_hold_work=_may_be_work(marked, text))
    reply = Reply(output, task, text)
    reply.no_vote = _fault_in_text(reply)
    return reply


def _may_be_work(marked: Marked, text: str) -> bool:
    answer = marked.answer
    has_inner_fence = "`" in text and mentions(text[7:-3], ("```",))
    return has_inner_fence or (isinstance(answer, str) and " " in answer and answer[0] not in "[{('\"\\")


def _fault_in_data(data: Any, task: Task) -> Reading[Any] | None:
    if no_vote.is_error_object(data, task):
        return ERROR_MESSAGE
    return EMPTY if unwrap(data) is None else None


def _fault_in_text(reply: Reply) -> Reading[Any] | None:
    text = reply.text
    if no_vote.is_refusal(text) and not _is_an_option(text, reply.task):
        return None if _answers_anyway(reply) else REFUSED
    if no_vote.is_cut_off(text):
        return None if text[0] not in "{[`" and _answers_anyway(reply, must_stand_out=True) else CUT_OFF
    if text.count(" ") < 10:
        return None
    suspicion = _suspicion_of(reply)
    may_end_on_its_answer = text[-1].isupper() or (text[-1].isdigit() and not reply.task.options)
    if suspicion is CUT_OFF and len(text) > _CHARS_OF_LONG_WORKING and "**" not in text and not may_end_on_its_answer:
        return CUT_OFF
    return suspicion if suspicion and reply.positions.none >= _SURELY_NONE else None


def _suspicion_of(reply: Reply) -> Reading[Any] | None:
    """Why it would be no vote, if none of its sentences answers."""
    opening = sentences_of(reply.text[:_OPENING_CHARS]) if len(reply.text) <= _MOST_CHARS_OF_A_REFUSAL else []
    if any(each.endswith("?") for each in opening[:3]) or any(map(no_vote.is_refusal, opening[:5])):
        return REFUSED
    if no_vote.ends_unfinished(reply.text) and not (reply.blocks and reply.blocks[-1].type in ("item", "code")):
        return CUT_OFF
    return REFUSED if re.match(r"(?i)(?:i(?:.m| am) (?:\w+ )?)?sorry|i apologi[sz]e", reply.text) else None


def _answers_anyway(reply: Reply, *, must_stand_out: bool = False) -> bool:
    """Whether a reply that opens with a disclaimer, or breaks off, has a whole sentence that plainly answers."""
    if must_stand_out and "**" not in reply.text:
        return False
    if len(reply.sentences) < 2 or reply.positions.none > _SURELY_ANSWERS:
        return False
    best = reply.positions.ranked[0]
    if must_stand_out:
        return bool(best.sentence.bold) and best.at < len(reply.sentences) - 1
    rivals = (each for each in reply.positions.ranked if each.chance >= _SHARE_OF_A_RIVAL * best.chance)
    return _may_answer(best.sentence, reply.task) and not any(no_vote.is_refusal(each.sentence.text) for each in rivals)


def _may_answer(sentence: Sentence, task: Task) -> bool:
    """On a question of fact, what follows a refusal often only says where to look: it has no name or figure to give."""
    is_plain = sentence.bold or len(sentence.words) <= _WORDS_OF_A_BARE_ANSWER
    if is_plain or task.is_open or task.options or task.wants == "yes_no":
        return True
    particulars = [word for word in sentence.text.split()[1:] if not word.islower()]
    takes_up_the_question = 3 * len(task.content_of(sentence.text) & task.asked) >= len(task.asked)
    return takes_up_the_question or bool(task.content_of(" ".join(particulars)) - task.stems)


def _is_an_option(text: str, task: Task) -> bool:
    """Where the task offers "unknown" as an option, it is an answer and no refusal."""
    names = (option.text.casefold().rstrip(".") for option in task.options if option.text)
    return any(len(text) <= len(name) + _AROUND_A_BARE_OPTION and name in text.casefold() for name in names)


def _embedded_json(text: str, task: Task) -> dict[str, Any] | None:
    """The JSON object that a reply consists of, or presents in a fence or after a lead-in."""
    if "}" not in text or (task.wants_literal and '"' not in text):
        return None
    candidates = [block.strip() for block in reversed(fenced_blocks(text))][:3]
    start, end = text.find("{"), text.rfind("}") + 1
    if start == 0 or (0 < start <= 200 and re.search(r"[:\n]\s*$", text[:start])):
        candidates.append(text[start:end])
    for candidate in candidates:
        try:
            if candidate.startswith("{") and isinstance(record := parse_literal(candidate), dict):
                return record
        except NotALiteralError:
            continue
    return None
