"""Find the one figure that a reply gives as its answer."""

from collections.abc import Sequence

from moot.kinds.prose.statement import Statement
from moot.kinds.values import afterthoughts
from moot.kinds.values.figure_choice import as_asked, figure_in
from moot.kinds.values.stated import Stated
from moot.kinds.values.working import read_result
from moot.kinds.values.working.mentions import mentions_in, with_its_rows
from moot.reading.position import Candidate
from moot.reading.reply import Reading, Reply
from moot.reading.sentences import Sentence
from moot.reading.task import Task
from moot.text.value import AMOUNTS

_MOST_SENTENCES_TRIED = 5
_MOST_LIKELY = 0.5
_LEAST_SHARE_OF_THE_BEST = 0.01
"""A figure in a sentence that is far less likely than another to be the answer is only mentioned."""


def read_figure(reply: Reply, task: Task, types: tuple[str, ...]) -> Reading[Stated] | None:
    """None where no sentence that may be the answer gives a single figure of those types."""
    if len(reply.sentences) > 1 and reply.positions.has_no_answer:
        return None
    if types == AMOUNTS and (mentions := mentions_in(working := with_its_rows(reply), task)):
        return read_result(mentions, working, task)
    for candidate in _likely(reply.positions.ranked, task):
        sentence = candidate.sentence
        has_figures, stated = figure_in(
            sentence.text, sentence.bold, task, types, is_the_answer=candidate.chance > _MOST_LIKELY
        )
        if has_figures and stated is None:
            return None
        if stated:
            reading = Reading(
                stated._replace(value=as_asked(stated.value, task)),
                quote=sentence.quote,
                read_by="inference",
                is_unsure=candidate.chance < 0.3,
            )
            return afterthoughts.heeded(reading, reply.sentences[candidate.at + 1 :], task)
    return None


def _likely(ranked: Sequence[Candidate], task: Task) -> list[Candidate]:
    """One comes first where it alone has a figure in bold; or with no such figure, where it is the conclusion."""
    likely = [
        each for each in ranked[:_MOST_SENTENCES_TRIED] if each.chance >= _LEAST_SHARE_OF_THE_BEST * ranked[0].chance
    ]
    stressed = [each for each in ranked if any(map(str.isdigit, "".join(each.sentence.bold)))]
    stressed = stressed or [each for each in likely if each.at == len(ranked) - 1 and _concludes(each.sentence, task)]
    if len(stressed) != 1 or stressed[0] not in likely:
        return likely
    is_superseded = stressed[0].at < ranked[0].at and 2 * stressed[0].chance < ranked[0].chance
    return likely if is_superseded else sorted(likely, key=lambda each: each not in stressed)


def _concludes(sentence: Sentence, task: Task) -> bool:
    """Whether it only gives what was asked for, in the question's words, as "The date is 4 May" does."""
    subject, verb, _ = sentence.text.partition(" is ")
    words = task.content_of(subject)
    if not (verb and words and words <= task.asked):
        return False
    statement = Statement(sentence.text, task)
    return len(statement.new_figures) == 1 and not any(each.novel and each.role == "word" for each in statement.tokens)
