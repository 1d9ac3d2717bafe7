"""Read a reply as whatever it holds: a figure, a yes or no, a literal, or words."""

import re

from moot.kinds.prose.agreement import MAX_ANSWER_CHARS
from moot.kinds.prose.statement import Statement
from moot.kinds.values import afterthoughts
from moot.kinds.values.figure import read_figure
from moot.kinds.values.figure_choice import as_asked
from moot.kinds.values.literal import program_result, typed_value
from moot.kinds.values.stated import Stated
from moot.kinds.values.yes_no import read_yes_or_no
from moot.reading import no_vote
from moot.reading.final_answer import Marked, after_correction, is_correction, unwrap
from moot.reading.literals import fenced_blocks, literal_value
from moot.reading.position import Candidate
from moot.reading.reply import CUT_OFF, EMPTY, REFUSED, Reading, Reply, part_of, unreadable
from moot.reading.sentences import Sentence
from moot.reading.task import Task
from moot.text import english
from moot.text.markdown import Block
from moot.text.value import AMOUNTS, MOMENTS, Value
from moot.text.words import mentions, plain, sentences_of, stem, words_of

MAX_PHRASE_WORDS = 6
_FEWEST_CHARS_OF_AN_AFTERTHOUGHT = 12
_SURE_OF_A_SENTENCE = 0.6
_CLOSE_SECOND, _CLOSE_OPENING = 0.4, 0.2
"""A share of the best sentence's chance. To pass over an opening answer is the costlier mistake."""
_ASKS_FOR_CODE = re.compile(
    r"(?i)^(?:write|implement|fix|rewrite|refactor)\b|\b(?:command|query|regex|script|snippet)\b"
)
_FIGURES_WANTED: dict[str | None, tuple[str, ...]] = {
    "amount": AMOUNTS,
    "year": ("date",),
    "date": ("date",),
    "moment": MOMENTS,
    "time": ("time",),
    "version": ("version",),
    "identifier": ("identifier",),
}
_QUOTED_RESULT = re.compile(r"(?:\b(?:returns?|prints?|outputs?) `|`(?=[^`\n]+`\W*$))([^`\n]+)`")


def voted(value: Value, statement: Statement | None = None) -> Reading[Stated]:
    return Reading(Stated(value, statement))


def read_value(reply: Reply, task: Task, wanted: str | None = None) -> Reading[Stated]:
    """`wanted` is the type that the rest of the panel gave."""
    if reply.no_vote:
        return reply.no_vote
    if reply.data is not None:
        answer = unwrap(reply.data)
        if isinstance(answer, str):
            return _read_marked(part_of(reply, answer), Marked(answer, len(answer)), task, wanted)
        return voted(literal_value(answer))
    if reply.marked:
        return _read_marked(reply, reply.marked, task, wanted)
    if task.wants_literal and not reply.text.isdigit():
        return _read_program_result(reply.text)
    return _read_text(reply, task, wanted)


def _read_marked(reply: Reply, marked: Marked, task: Task, wanted: str | None) -> Reading[Stated]:
    answer: str = marked.answer
    if not marked.delimited:
        if marked.end == len(reply.text) and no_vote.is_cut_off(answer):
            return CUT_OFF
        if answer[0] not in "`[{\\$" and "\n" not in answer:
            answer = sentences_of(answer)[0]
        answer = answer.replace("**", "") if answer.count("**") == 1 else answer
        if task.wants_literal:
            answer = answer.removesuffix(".")
    elif task.wants_literal and (literal := typed_value(answer, task)):
        return voted(literal)
    if not answer.strip():
        return EMPTY
    if len(answer) > 2 and not answer.isdigit() and no_vote.is_refusal(answer):
        return REFUSED
    reading = _read_text(part_of(reply, answer.strip()), task, wanted, whole=reply)
    rest = reply.text[marked.end :] if marked.delimited else marked.answer[len(answer) :] + reply.text[marked.end :]
    if reading.value is None or len(rest) <= _FEWEST_CHARS_OF_AN_AFTERTHOUGHT:
        return reading
    return afterthoughts.heeded(reading, part_of(reply, rest[:5000]).sentences, task)


def _read_text(reply: Reply, task: Task, wanted: str | None, whole: Reply | None = None) -> Reading[Stated]:
    """`reply` may be the marked part of a `whole` reply."""
    text = reply.text
    if wanted == "version" and re.fullmatch(r"\d+(?:\.\d+)?\.?", text):
        text = "v" + text
    value = typed_value(text, task)
    # A calculation with its result in bold is no expression.
    if value and not (value.kind == "expression" and re.search(r"= \*\*\W?\d", text)):
        return voted(as_asked(value, task))
    if not re.search(r"\w", text):
        return unreadable("it holds no words or figures", is_unsure=False)
    if code := _code_as_answer(reply, task):
        return Reading(Stated(typed_value(code, task) or Value("structured", repr(code), code)), quote=code)
    wanted = task.wants or wanted
    found = None
    if wanted == "yes_no":
        found = read_yes_or_no(reply, task)
    elif types := _FIGURES_WANTED.get(wanted):
        found = read_figure(reply, task, types)
    return found or read_words(reply, task, wanted, whole)


def _code_as_answer(reply: Reply, task: Task) -> str | None:
    """All of its code, where the code is what was asked for or what the reply leads up to."""
    if "```" not in reply.text or not (code := [block.text.strip() for block in reply.blocks if block.is_fenced]):
        return None
    best = reply.positions.ranked[0].sentence if reply.sentences else None
    is_led_up_to = best is None or (best.text.endswith(":") and not best.bold and not task.wants)
    return "\n\n".join(code) if is_led_up_to or _ASKS_FOR_CODE.search(task.question) else None


def read_words(reply: Reply, task: Task, wanted: str | None, whole: Reply | None = None) -> Reading[Stated]:
    """The sentence that states its position. Where that only leads up to a list, the list is part of it."""
    listed = [block for block in reply.blocks if block.type in ("item", "row")]
    if not reply.sentences and not listed:
        return unreadable("it holds no sentence")
    best = reply.positions.ranked[0] if reply.sentences else None
    if best and reply.positions.has_no_answer and not whole and reply.text.count(" ") > 2 * MAX_PHRASE_WORDS:
        return unreadable("it states no answer")
    stressed: tuple[str, ...]
    is_list = True
    if best is None or (listed and best.sentence.place == "item" and not _stands_alone(best.sentence)):
        member = listed[0] if best is None else reply.blocks[best.sentence.block]
        lead_ins = [block.text for block in reply.blocks[: reply.blocks.index(member)] if not block.group][-1:]
        denials = [text for text in lead_ins if Statement(text, task).denied or mentions(text, english.EXCLUDING)]
        text, quote, stressed = " ".join([*denials, _whole_list(reply, member)]), None, ()
    else:
        sentence = best.sentence
        text, quote, stressed = _without_label(sentence, task), sentence.quote, sentence.bold
        following = reply.blocks[sentence.block + 1 : sentence.block + 2]
        is_list = text.endswith(":") and bool(following) and following[0].type in ("item", "header")
        if is_list:
            text += " " + _whole_list(reply, following[0])
        elif text.endswith(":") and best.at + 1 < len(reply.sentences):
            text += " " + reply.sentences[best.at + 1].text
        text = after_correction(text) or (text if is_list else _without_concession(text, task))
        if not is_list and (runner_up := _runner_up(reply, text)):
            both = (text, _without_label(runner_up.sentence, task))
            text = " ".join(both if best.at < runner_up.at else reversed(both))
    shown = " ".join(text.split()).rstrip(".。")
    is_phrase = shown.count(" ") < MAX_PHRASE_WORDS and wanted != "yes_no"
    value = Value("phrase" if is_phrase else "prose", shown.casefold(), shown)
    stated = Stated(value, Statement(text, task, (whole or reply).text, stressed, is_list=is_list), reply)
    is_unsure = best is not None and best.chance < _SURE_OF_A_SENTENCE
    return Reading(stated, quote=quote, read_by="inference" if len(reply.sentences) > 1 else None, is_unsure=is_unsure)


def _without_concession(sentence: str, task: Task) -> str:
    """Without the clause that it turns from, as in "Many say Oslo, but the wettest city is Bergen"."""
    if conceding := re.match(r"(?:Although|Though|While|Whereas) [^,]+, (?=[^,]*\w)", sentence):
        return sentence[conceding.end() :]
    turn = re.search(r", but (?P<subject>[^,]{1,60}?) (?:is|was) ", sentence)
    is_the_answer = turn and not task.is_open and task.content_of(turn["subject"]) & task.asked
    return sentence[turn.start("subject") :] if turn and is_the_answer else sentence


def _runner_up(reply: Reply, best: str) -> Candidate | None:
    """A sentence that corrects the best one, or is nearly as likely to be the answer. The two are read together."""
    first, *others = reply.positions.ranked
    if corrections := [other for other in others if other.at > first.at and is_correction(other.sentence.text)]:
        return max(corrections, key=lambda other: other.at)
    if not others or is_correction(first.sentence.text) or others[0].sentence.text in best:
        return None
    second = others[0]
    is_close = second.chance >= (_CLOSE_SECOND if second.at else _CLOSE_OPENING) * first.chance
    return second if is_close and len(best) + len(second.sentence.text) < MAX_ANSWER_CHARS else None


def _stands_alone(item: Sentence) -> bool:
    """Whether a list's item is the answer without the others, as "Root cause: a full disk" is."""
    return bool(english.ANSWER_LABELS.intersection(map(stem, words_of(item.label))))


def _whole_list(reply: Reply, member: Block) -> str:
    blocks = [block for block in reply.blocks if block.group == member.group and block.type != "header"]
    return "; ".join(" ".join(plain(block.text).split()).rstrip(".") for block in blocks)


def _without_label(sentence: Sentence, task: Task) -> str:
    """Without a label that only announces the answer."""
    stems = task.content_of(sentence.label)
    only_announces = stems <= english.LABEL_WORDS | task.asked and not any(stems & own for own in task.rivals)
    return sentence.after_label if stems and only_announces and sentence.after_label else sentence.text


def _read_program_result(text: str) -> Reading[Stated]:
    blocks = fenced_blocks(text) or list(filter(None, _QUOTED_RESULT.findall(text[-2000:])))
    stated = re.search(
        r"\b(?:returns?|prints?|outputs?|is|==) (['\"\[({].*['\"\])}]|-?[\d.]*\d|True|False|None)\W?$", text[-2000:]
    )
    if blocks:
        return voted(program_result(blocks[-1]))
    if stated:
        return voted(program_result(stated[1]))
    if len(text) > 80 and text[0] not in "'\"[({":
        return unreadable("it gives no literal")
    return voted(program_result(text))
