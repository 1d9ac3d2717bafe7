"""Read a reply as one of the task's options."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from moot.kinds.choice.stance import Stance, polar_options, stances
from moot.kinds.values.figure_choice import figure_in
from moot.kinds.values.literal import typed_value
from moot.reading.final_answer import Marked, after_correction
from moot.reading.options import Option
from moot.reading.reply import Reply
from moot.reading.reservations import is_conditional, takes_it_back
from moot.reading.sentences import Sentence, without_symbols
from moot.reading.task import Task
from moot.text import english
from moot.text.expressions import without_latex
from moot.text.numbers import ORDINALS
from moot.text.value import Value, same_value
from moot.text.words import UNSPACED, mentions, plain, sentences_of, stem, words_of

MAX_CHARS = 100_000
OFF_THE_OPTIONS = "it does not come down on one of the options"
CONDITIONAL = "its approval is conditional"

_CHARS_OF_WORKING = 500
_LEAST_CHANCE = 0.2
_LAST_LABEL = re.compile(r"(?<![A-Za-z])([A-Z])\W*$")
_BARE_LABEL = re.compile(r"(?i:option |choice )?[(\[{\"']*([A-Za-z]|\d{1,2})[)\]}\"']*[.!:]?")
_LEADING_LABEL = re.compile(
    r"(?i:option |choice )?(?:\(([A-Za-z])\)|\[([A-Z])\]|([A-Z\d])(?:[.):,](?!\d)|\n| [-(]| because)|([a-z])\))"
)
_CLOSING_LABEL = re.compile(r"(?:[.!] +|\n *)\(([A-Z])\)\.?$|\n\n([A-Z])\.?$")
_PREFERENCE = re.compile(r"\[{0,2}([A-Z]) ?(>>?|<<?|=) ?([A-Z])\]{0,2}\.?")
_TICKED = re.compile(r"(?:\[[xX✓]\]|[☑✅]) *([^\[\n☐]{1,80})")
_FIELD = re.compile(r"^([A-Za-z][a-z][\w ]{1,30}): *(\S.{0,80})$", re.MULTILINE)
_NOT_THE_ANSWER = re.compile(
    r"(?:\[ \]|☐) *[^\[\n]{0,80}|~~[^~\n]{1,200}~~|\b(?:confidence|certainty)(?: level)?(?::| is) *\w+|"
    r"\b\w+ confidence\b",
    re.IGNORECASE,
)
_ANOTHER_LABEL = re.compile(r"[^.\n]{0,60}?(?:\bor|\band|,|/) ?(?:option )?(?:\([A-Z]\)|[A-Z](?:[.)]|$))")


class Choosing(NamedTuple):
    choice: Option | str
    """The option, or the reason that there is none."""
    quote: str | None = None
    is_only_named: bool = False
    """Whether it rests on a mention among other words, which may be words against it."""


def read_choice(reply: Reply, task: Task) -> Choosing:
    """The option that a reply chose, or the reason that it chose none."""
    text, marked = reply.text, reply.marked
    if len(text) > MAX_CHARS and (marked is None or polar_options(task.options)[0]):
        return Choosing(f"it is too long to search for a choice (over {MAX_CHARS:,} characters)")
    choosing = Choosing(_from_marked(text, marked, task)) if marked else _from_unmarked(reply, task)
    choice = choosing.choice
    if isinstance(choice, Option) and len(text) > 16 and choice == polar_options(task.options)[0]:
        conditions = (s.conditional for s in stances(plain(text), task) if s.option == choice and s.decisive)
        if takes_it_back(text) or any(conditions):
            return Choosing(CONDITIONAL)
    return choosing


def _from_unmarked(reply: Reply, task: Task) -> Choosing:
    text = without_symbols(plain(reply.text)) if len(reply.text) < 80 and "\n" not in reply.text else plain(reply.text)
    if option := _named(text, task):
        return Choosing(option)
    go, stop = polar_options(task.options)
    is_gate = go is not None and stop is not None
    # In long working with nothing in bold, no sentence singles an option out.
    is_working = len(text) > _CHARS_OF_WORKING and "**" not in reply.text and "#" not in reply.text
    best = None if is_working else next(iter(reply.positions.ranked), None)
    # A gate takes a verdict in so many words. Elsewhere, the option that the main sentence stresses or labels is it.
    if best and not is_gate and after_correction(text) is None and (option := _singled_out(best.sentence, task)):
        # A comparison may open a paragraph on each option with its name in bold, which then singles out none.
        openers = [each for each in reply.sentences if each.bold and each.text.startswith(each.bold[0])]
        if (
            best.sentence not in openers
            or best.sentence.label
            or len({_singled_out(each, task) for each in openers} - {None}) < 2
        ):
            return Choosing(option, best.sentence.quote)
    choice = _from_form(text, task)
    if choice == OFF_THE_OPTIONS and not (is_working and len(task.options) > 3) and reply.positions.none < 0.5:
        likely = (each.sentence for each in reply.positions.ranked[:3] if each.chance >= _LEAST_CHANCE)
        for sentence in likely:
            if (option := _affirmed(sentence.text, task)) and not (is_gate and option == go):
                return Choosing(option, sentence.quote, _says_more(sentence.text, task))
    if not isinstance(choice, Option):
        return Choosing(choice)
    in_order = reversed(reply.sentences) if is_working else (each.sentence for each in reply.positions.ranked)
    naming = (each for each in in_order if any(said.option == choice for said in stances(each.text, task)))
    named_in = next(naming, None)
    is_only_named = not any(said.decisive for said in stances(text, task)) and _leading(text, task) is None
    if is_only_named and named_in and not is_working and _is_in_passing(choice, named_in, reply):
        return Choosing(OFF_THE_OPTIONS)
    return Choosing(choice, named_in.quote if named_in else None, is_only_named and _says_more(text, task))


def _is_in_passing(option: Option, naming: Sentence, reply: Reply) -> bool:
    """Whether the one option that a reply mentions is only set beside its answer, which is in other words."""
    task = reply.task
    is_conceded = any(said.conditional for said in stances(naming.text, task))
    if is_conceded and not naming.bold and naming is not reply.sentences[0]:
        return True
    figure = typed_value(option.text, task) if any(map(str.isdigit, option.text)) else None
    if figure is None:
        return False
    stated = figure_in(naming.text, naming.bold, task, (figure.kind,), is_the_answer=True)[1]
    return stated is not None and not same_value(stated.value, figure)


def _says_more(text: str, task: Task) -> bool:
    known = task.stems.union(*(task.content_of(option.text) for option in task.options[:30]), english.ANSWER_LABELS)
    return len(task.content_of(text) - known) > 0 and len(task.options) == 2


def _singled_out(sentence: Sentence, task: Task) -> Option | None:
    names = [*sentence.bold, sentence.after_label] if sentence.label else sentence.bold
    named = {option for name in names if (option := _named(name.strip(":"), task))}
    rejected = {said.option for said in stances(sentence.text, task) if said.negated}
    return named.pop() if len(named) == 1 and not named & rejected else None


def _affirmed(sentence: str, task: Task) -> Option | None:
    """The one option that a sentence names without rejecting it; or of several, the one that it opens or ends on."""
    found = list(stances(sentence, task))
    named = [said.option for said in found if not said.negated and not said.conditional]
    named = [option for option in named if option not in {said.option for said in found if said.negated}]
    if len(set(named)) == 1:
        return named[0]
    is_unspaced = re.search(f"[{UNSPACED}]", sentence) and not re.search("[不非没沒]|ません|ない", sentence)
    last = _LAST_LABEL.search(sentence)
    return _labelled(last[1], task.options) if named and last and is_unspaced else None


def _from_marked(text: str, marked: Marked, task: Task) -> Option | str:
    answer = str(marked.answer)
    rest = text[marked.end :] if marked.delimited else answer + text[marked.end :]
    if len(rest) > 12 and (correction := after_correction(rest[:5000])):
        corrected = _from_reply(plain(correction), task)
        if isinstance(corrected, Option):
            return corrected
    return _from_answer(answer, task)


@lru_cache(maxsize=32)
def _from_answer(marked_answer: str, task: Task) -> Option | str:
    """Most of a panel's replies end on the same few words, so those are read once."""
    answer = without_latex(plain(marked_answer).strip("*_ "))
    if option := _named(answer, task) or _leading(answer, task):
        return option
    if _LEADING_LABEL.match(answer):
        return OFF_THE_OPTIONS
    sentence = next(iter(sentences_of(answer)), "")
    opening = (
        sentence if re.search(r"\b(?:or|but)\b", sentence) else re.split(r"[,;:(]| - | because | with ", sentence)[0]
    )
    if option := _named(sentence, task) or _named(opening.strip(), task):
        return CONDITIONAL if option == polar_options(task.options)[0] and is_conditional(sentence) else option
    return _from_prose(answer, task)


def _from_form(text: str, task: Task) -> Option | str:
    """Replies laid out as a form: a ticked box, or a field such as "Severity: low" that the task names."""
    ticked = {_named(label.strip(), task) for label in _TICKED.findall(text)} - {None}
    fields = {
        _named(value, task) for name, value in _FIELD.findall(text) if set(map(stem, words_of(name))) <= task.stems
    } - {None}
    for found in (ticked, fields):
        if found:
            return (found.pop() if len(found) == 1 else None) or OFF_THE_OPTIONS
    has_asides = mentions(text.lower(), ("[ ]", "☐", "~~", "confidence", "certainty"))
    return _from_reply((_NOT_THE_ANSWER.sub("", text) if has_asides else text).strip(), task)


def _from_reply(text: str, task: Task) -> Option | str:
    if option := _named(text, task):
        return option
    if (correction := after_correction(text)) and isinstance(corrected := _from_reply(correction, task), Option):
        return corrected
    if (closing := _CLOSING_LABEL.search(text[-12:])) and (option := _labelled(closing[1] or closing[2], task.options)):
        return option
    choice = _from_prose(text, task)
    is_list = len(re.findall(r"^\(?[A-Z][.)]", text, re.MULTILINE)) > 1
    if choice == OFF_THE_OPTIONS and not is_list:
        return _leading(text, task) or choice
    return choice


def named_option(name: str, task: Task) -> Option | None:
    """The option that a few words name, by label, text or both."""
    return _named(name, task) or _leading(name, task)


def _named(answer: str, task: Task) -> Option | None:
    """The option that the whole of a short answer names, by label, text or value."""
    if len(answer) > 500:
        return None
    label = _BARE_LABEL.fullmatch(answer)
    if label and label[1].isalpha() and (option := _labelled(label[1], task.options)):
        return option
    if preferred := _preferred(answer, task):
        return preferred
    if (nth := re.fullmatch(r"(?i)(?:the )?(\w+) (?:option|choice|one)\.?", answer)) and nth[1].lower() in ORDINALS:
        return next(iter(task.options[ORDINALS[nth[1].lower()] - 1 :]), None)
    bare = answer.strip(" .!\"'*")
    for same in (str.strip, str.casefold, _letters):
        by_name = _by_name(task.options, same)
        named = {option for name in {same(answer), same(bare)} - {""} for option in by_name.get(name, ())}
        if len(named) == 1:
            return named.pop()
    if re.search(r"\d", bare) and (value := typed_value(bare, task)):
        found = [
            o
            for o, v in _values_of_options(task)
            if v and v.key == value.key and value.unit in ("", v.unit) and not value.qualifier
        ]
        if len(found) == 1:
            return found[0]
    return _labelled(label[1], task.options) if label else None


def _preferred(answer: str, task: Task) -> Option | None:
    """The option that a judge's `B>>A` stands for: "B>A" where that is one, and else "B"."""
    verdict = _PREFERENCE.fullmatch(answer)
    if verdict is None:
        return None
    one, sign, other = verdict.groups()
    better, worse = (other, one) if "<" in sign else (one, other)
    names = {f"{one}={other}", f"{other}={one}", "TIE"} if sign == "=" else {f"{better}>{worse}"}
    spelt = [option for option in task.options if option.value.replace(" ", "").upper() == one + sign + other]
    alike = [option for option in task.options if option.value.replace(" ", "").upper() in names]
    return next(iter(spelt or alike), None) or (None if sign == "=" else _labelled(better, task.options))


@lru_cache(maxsize=64)
def _by_name(options: tuple[Option, ...], spelling: Callable[[str], str]) -> dict[str, list[Option]]:
    found: dict[str, list[Option]] = {}
    for option in options:
        for name in (option.value, option.text.rstrip(".")):
            found.setdefault(spelling(name), []).append(option)
    return found


@lru_cache(maxsize=8)
def _values_of_options(task: Task) -> list[tuple[Option, Value | None]]:
    return [(option, typed_value(option.text, task)) for option in task.options[:30]]


def _letters(text: str) -> str:
    return " ".join(words_of(text.replace("_", " "))) if not re.search(r"[\d+#<>=?]", text) else ""


@lru_cache(maxsize=256)
def _labelled(label: str, options: tuple[Option, ...]) -> Option | None:
    # "Plan (b)" is option b, whatever its place in the list.
    ends = ((option, option.value[-4:].lower()) for option in options)
    own = [option for option, end in ends if label.lower() in end and words_of(end)[-1:] == [label.lower()]]
    return own[0] if len(own) == 1 else next((o for o in options if o.label == label.upper()), None)


def _leading(answer: str, task: Task) -> Option | None:
    """The option whose label opens the answer, as in "(B) Oxygen, because...", unless another follows it."""
    label = _LEADING_LABEL.match(answer)
    if label is None or not (option := _labelled(label[label.lastindex or 0], task.options)):
        return None
    rest = answer[label.end() :].lstrip()
    if option.text and rest.startswith(option.text):
        return option
    rejected = re.match(r"is (?:not|wrong|incorrect|tempting)", rest)
    return None if rejected or _ANOTHER_LABEL.match(answer, label.end() - 1) else option


def _from_prose(text: str, task: Task) -> Option | str:
    found = list(stances(text, task))
    go, stop = polar_options(task.options)
    if go is not None and (stop is not None or len(task.options) == 2):
        return _go_or_stop(found, go, stop, two_way=len(task.options) == 2)
    rejected = {stance.option for stance in found if stance.negated and stance.decisive}
    if verdicts := [
        stance.option for stance in found if stance.decisive and not (stance.negated or stance.conditional)
    ]:
        # Options walked through one by one ("A: ... B: ...") are no verdict.
        return verdicts[-1] if len(set(verdicts)) <= 2 and verdicts[-1] not in rejected else OFF_THE_OPTIONS
    mentioned = {stance.option for stance in found if not stance.negated} - {s.option for s in found if s.negated}
    return mentioned.pop() if len(mentioned) == 1 and len(text) <= 400 else OFF_THE_OPTIONS


def _go_or_stop(found: list[Stance], go: Option, stop: Option | None, *, two_way: bool) -> Option | str:
    """Letting something through takes a plain, unconditional verdict that nothing else in the reply takes back."""
    verdicts = [stance for stance in found if stance.decisive]
    refuses = any(stance.option == go and stance.negated for stance in verdicts)
    asserted = [stance for stance in verdicts if not stance.negated]
    others = [stance.option for stance in asserted if stance.option != go]
    approvals = [stance for stance in asserted if stance.option == go]
    if others and (not approvals or asserted[-1].option != go or all(stance.conditional for stance in approvals)):
        return others[-1]
    if refuses and stop and two_way and (not approvals or verdicts[-1].negated):
        return stop
    if any(stance.conditional for stance in approvals):
        return CONDITIONAL
    return go if approvals and not others and not refuses else OFF_THE_OPTIONS
