"""Find the answer in a reply that does not mark one."""

import re

from moot.kinds.prose.statement import Statement
from moot.kinds.values.literal import YES_NO, typed_value, yes_no_value
from moot.reading.reservations import is_conditional
from moot.reading.task import Task
from moot.text.expressions import without_latex
from moot.text.figures import Figure
from moot.text.value import AMOUNTS, Value, is_year
from moot.text.words import sentences_of, stem, without_citations, words_of

_CONCLUDES = re.compile(
    r"(?:so|therefore|thus|hence|in (?:conclusion|summary|short|total|all)|overall|altogether|finally|to sum up|"
    r"(?:that|this|which) (?:makes|gives|leaves|means)|the (?:total|result))\b",
    re.IGNORECASE,
)
_PREAMBLE = re.compile(
    r"(?:sure|certainly|of course|okay|ok|hello|hi|hmm+|well|thanks?(?: you)?[^.!?]*|(?:that's an? |"
    r"that is an? )?(?:good|great|interesting) "
    r"question|let(?:'s| me| us) [^.!?]*|(?:i )?hope (?:this|that) helps[^.!?]*|here(?:'s|"
    r" is) what i found[^.!?]*)[.!:]*|.*\?",
    re.IGNORECASE,
)
_CHECKS = re.compile(
    r"(?i)(?:(?:sanity |quick |double[- ])?check|verification|proof|note):|to (?:verify|check|confirm)\b"
)
_ASSENT = dict.fromkeys(("correct", "absolutely", "definitely", "affirmative", "indeed", "y"), True)
_DISSENT = dict.fromkeys(("incorrect", "negative", "never", "n"), False)
_LEADING_WORD = re.compile(
    r"(?:(?i:so|well|therefore|thus|overall|in short|sadly|unfortunately|i(?: would|'d)? (?:say|think)),? )?"
    r"(\w+)(?:$| ?[,.;:!—、。(-]|\n| (?:it|i|we|they|you|the|this|that|there|because)\b(?<!No it))"
)
_INTRODUCES_RESULT = re.compile(
    r"(?:[=≈:]|\b(?:is|are|was|were|be|equals?|gets?|gives?|makes?|leaves?|totals?|total of|"
    r"comes to))\W*(?:about |approximately |exactly )?$"
)


def answer_sentence(text: str, task: Task) -> str:
    """The sentence that answers: a closing conclusion, or else the first that says something new.

    A later sentence is taken only where it speaks to much more of the task.
    """
    sentences = _sentences(text)
    if len(sentences) > 1 and _CONCLUDES.match(sentences[-1]):
        return sentences[-1]
    best, best_reach = sentences[0], -1.0
    for index, sentence in enumerate(sentences[:5]):
        if sentence.endswith(":"):
            sentence = "\n".join(sentences[index : index + 12])
        statement = Statement(sentence, task)
        if len(sentences) > 1 and any(token.novel for token in statement.tokens):
            reach = len(task.stems.intersection(statement.content))
            turns = re.search(r"(?i)\b(?:however|but|actually)\b", sentence) and reach > best_reach
            if reach > 1.3 * best_reach + 1 or best_reach < 0 or turns:
                best, best_reach = sentence, reach
            if len(statement.content) <= 2 and best is sentence:
                break
    return best


def _sentences(text: str) -> list[str]:
    text = without_citations(text)
    sentences = sentences_of(text[:10_000]) if len(text) <= 10_000 else sentences_of(f"{text[:5000]}\n{text[-5000:]}")
    checking = next((at for at, sentence in enumerate(sentences) if at and _CHECKS.match(sentence)), len(sentences))
    concluding = [sentence for sentence in sentences[checking:][-1:] if _CONCLUDES.match(sentence)]
    kept = [sentence for sentence in sentences[:checking] + concluding if not _PREAMBLE.fullmatch(sentence)]
    return kept or sentences or [text]


def yes_or_no(text: str, task: Task) -> Value | None:
    """A yes or a no, said outright or by restating the question. "Yes, if..." is neither."""
    sentences = _sentences(text)
    ends = [sentences[-1], sentences[0]]
    said = [(sentence, polarity) for sentence in ends if (polarity := _said_outright(sentence)) is not None]
    if not said:
        said = [(sentence, polarity) for sentence in ends if (polarity := _restated(sentence, task)) is not None]
    # "Yes, I have looked. It is not safe." is no yes.
    also = {_restated(sentence, task) for sentence in sentences[1:4] + sentences[-1:]} - {None} if said else set()
    if len({polarity for _, polarity in said} | also) != 1:
        return None
    sentence, polarity = said[0]
    if re.match(r"(?i)yes (?:and|or) no", sentence) or (polarity and is_conditional(sentence)):
        return None
    return yes_no_value(polarity, sentence.strip(".!"))


def _said_outright(sentence: str) -> bool | None:
    closing = re.search(r"(?:[,:;—-] ?| so,? | is )(yes|no|true|false)[.!]?$", sentence, re.IGNORECASE)
    if re.match(r"(?i)(?:\w+ly |of course )not\b|not (?:yet|at all|any ?more)\b", sentence):
        return False
    word = _LEADING_WORD.match(sentence) or closing
    return (
        (YES_NO | _ASSENT | _DISSENT).get(word[1].lower(), YES_NO.get(closing[1].lower()) if closing else None)
        if word
        else None
    )


def _restated(sentence: str, task: Task) -> bool | None:
    clause = Statement(re.split(r"[;:,] | because | since | as ", sentence)[0], task)
    asked = Statement(next((part for part in reversed(sentences_of(task.text[-600:])) if part.endswith("?")), ""), task)
    doubtful = re.search(r"\b(?:may|might|maybe|perhaps|whether|depends|unclear|but)\b", sentence.lower())
    if doubtful or asked.denied or not asked.content or any(t.novel and t.stem != "all" for t in clause.tokens):
        return None
    negations = sum(token.role == "negation" for token in clause.tokens)
    is_short_answer = re.fullmatch(
        r"(?:it|they|he|she|we|there) \w+(?: not)?", " ".join(t.stem for t in clause.tokens[:-1])
    )
    in_order = [word for word in asked.content if word in clause.content] == [w for w in clause.content if w != "all"]
    # "Is it safe to run this?" may come back as "It is safe", or as "The migration is safe".
    takes_the_point = asked.content[0] in clause.content and re.match(r"(?i)is it ", asked.text)
    covers = in_order and (is_short_answer or 2 * len(clause.content) >= len(asked.content))
    if not (covers or takes_the_point) or negations > 1:
        return None
    return negations == 0


def figure_answer(text: str, task: Task, kinds: tuple[str, ...]) -> tuple[Value, Statement] | None:
    """The one figure of those kinds that the reply gives as its answer, and the sentence that gives it."""
    sentences = _sentences(without_latex(text[:5000] + text[5000:][-5000:]) if "\\" in text else text)
    first, last = sentences[0], sentences[-1]
    if (opening := typed_value(first, task)) and opening.kind in kinds and not ("=" in first or _CONCLUDES.match(last)):
        return opening, Statement(first, task)
    works_it_out = _CONCLUDES.match(last) or "=" in "".join(sentences) or re.fullmatch(r"\W*[\d.,/]+\W*", last)
    for sentence in (last,) if works_it_out else (first, *sentences[1:2], last):
        statement = Statement(sentence, task)
        if candidates := _candidates(statement, kinds):
            chosen = _single_out(candidates, statement)
            later = Statement(last, task)
            if chosen and sentence != last and len(sentences) > 1 and _is_derived(sentences, task, kinds):
                chosen, statement = _single_out(_candidates(later, kinds), later), later
            return (chosen.value, statement) if chosen else None
    return None


def _is_derived(sentences: list[str], task: Task, kinds: tuple[str, ...]) -> bool:
    """Whether the reply works from the task's own figures towards a last one, rather than stating a fact first."""
    given = [value for value in task.figures if value.kind in AMOUNTS and not is_year(value)]
    return kinds == AMOUNTS and len(given) >= 2 and bool(_candidates(Statement(sentences[-1], task), kinds))


def gives_only_an_amount(statement: Statement) -> bool:
    """Whether all that it adds to the task is one amount, and no name."""
    names = any(phrase.is_name and (phrase.start or len(phrase.stems) > 1) for phrase in statement.phrases)
    amounts = [figure for figure in _candidates(statement, AMOUNTS) if figure.value.unit != "th"]
    return not names and len(amounts) == 1 and not re.search(r"(?i)\bwho|\bwhere|\bwhich", statement.task.text[:2000])


def _candidates(statement: Statement, kinds: tuple[str, ...]) -> list[Figure]:
    tokens = [token for token in statement.tokens if token.role == "figure"]
    pairs = [
        (figure, token)
        for figure, token in zip(statement.figures, tokens, strict=True)
        if not token.denied
        and (
            figure.value.kind in kinds
            or ("date" in kinds and (is_year(figure.value) or figure.value.unit in ("AD", "BC")))
        )
    ]
    novel = [figure for figure, token in pairs if token.novel]
    if kinds == AMOUNTS:
        plain = [figure for figure in novel if figure.value.unit != "th"]
        novel = [figure for figure in plain if not is_year(figure.value)] or plain or novel
    stated = [figure for figure, _ in pairs if _INTRODUCES_RESULT.search(statement.expanded[: figure.start][-30:])]
    return novel + [figure for figure in stated[-1:] if figure not in novel and (not novel or "=" in statement.text)]


def _single_out(candidates: list[Figure], statement: Statement) -> Figure | None:
    text = statement.expanded
    if not candidates:
        return None
    candidates = [f for f in candidates if text.count("(", 0, f.start) == text.count(")", 0, f.start)] or candidates
    if re.search(
        r"\b(?:so|thus|hence|giving|making|leaving) (?:it is |it's |we get )?$", text[: candidates[-1].start][-20:]
    ):
        return candidates[-1]
    for figure in candidates:
        # One end of a range or one of two guesses is not the answer.
        joined = r"(?:-|to|or|and|through)"
        before, after = text[: figure.start][-20:], text[figure.end :]
        if re.match(rf" ?{joined} ?[$€£]?\d", after) or re.search(rf"\d\S* ?{joined} ?$", before):
            return None
    if len({(figure.value.key, figure.value.unit) for figure in candidates}) == 1:
        return candidates[0]
    results = [figure for figure in candidates if text[: figure.start].rstrip(" $").endswith(("=", "≈"))]
    if results:
        return max(results, key=lambda figure: figure.start)
    if " or " in text[candidates[0].end : candidates[-1].start]:
        return None
    asked_for = [
        f for f in candidates if _task_words(words_of(f"{text[f.start : f.end]} {f.value.noun}"), statement.task)
    ]
    stated = [figure for figure in candidates if _INTRODUCES_RESULT.search(text[: figure.start][-30:])]
    # "Introduced in 2.3 and fixed in 2.4", where the task asks what fixed it.
    echoing = [f for f in candidates if _task_words(words_of(text[: f.start][-40:])[-2:], statement.task)]
    return next((group[0] for group in (asked_for, echoing, stated) if len(group) == 1), None)


def _task_words(words: list[str], task: Task) -> bool:
    return any(stem(word) in task.stems and word not in task.language.function_words for word in words)
