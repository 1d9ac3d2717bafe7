"""What a task tells about the answers to expect."""

import re
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Literal

from moot.reading.options import Option, given_options, labelled_options, named_options
from moot.text.figures import find_figures
from moot.text.value import Value
from moot.text.words import Language, expand_negations, language_of, mentions, normalise, stem, words_of

Wanted = Literal["amount", "year", "date", "moment", "time", "version", "identifier", "yes_no"]

_AUXILIARY = "is|are|was|were|do|does|did|can|could|should|will|would|has|have|had|may|must|shall"
_MEASURE = (
    "number|size|count|total|sum|product|price|cost|amount|value|probability|percent(?:age)?|rate|length|height|weight|"
    "distance|duration|age|population|area|volume|temperature|speed|balance|average|mean|square "
    "root|(?:status|error) code"
)
_WANTS: tuple[tuple[Wanted, str], ...] = (
    ("yes_no", r"\b(?:yes ?(?:or|/) ?no|true ?(?:or|/) ?false)\b"),
    ("version", r"\b(?:which|what)\b(?: \S+){0,4} (?:version|release)\b(?! date| year)"),
    ("year", r"\b(?:which|what) year\b"),
    ("date", r"\b(?:which|what)(?: is| was)?(?: the)?(?: \w+)? (?:date|day|deadline)\b(?! of the week)"),
    ("moment", r"(?:^|[,.?] )(?:when|wann|quand|cuándo)\b(?![^?]*,)|\bwhat time\b"),
    (
        "amount",
        r"\bhow (?:many|much|long|old|far|tall|high|big|large|heavy|fast|deep|wide)\b|\b(?:wie ?viele?|combien|"
        r"cuánt\w+)\b"
        rf"|\b(?:what(?:'s| is| was| are)?|which|state|give|find)(?: the| its)?(?: \w+){{0,2}}? (?:{_MEASURE})\b"
        r"|\b(?:calculate|compute)\b|\bwhat(?:'s| is) [-\d(]|\bwhat (?:does|did|will) [\w ]{1,30} (?:cost|weigh)\b",
    ),
)
_FULL_STOP = r"(?<!e\.g)(?<!i\.e)(?<!vs)\. "
_YES_NO = re.compile(
    rf"(?:^|[.:?!] |\n|, )(?:{_AUXILIARY}) (?!you\b)(?:(?! or (?!not)|{_FULL_STOP})[^?\n]){{1,300}}(?:\?|$)"
)
_QUESTION_WORD = re.compile(r"\b(?:who|whom|whose|what|which|where|when|why|how)\b")
_OPEN = re.compile(
    r"\b(?:should|why|how (?:do|can|could|would|to|might) |your (?:opinion|advice|view|recommendation)|next steps?)"
    r"|(?:^|[.:?!] |\n|please )(?:explain|describe|summari[sz]e|review|write|draft|recommend|advise|suggest|propose|"
    r"assess|evaluate|compare|translate|plan|discuss|diagnose|rewrite)\b"
    r"|\bwhat (?:happened|went wrong|caused|do we do|is wrong|is the (?:root cause|plan|best way|problem|fix))\b"
)
_CODE = re.compile(
    r"\bdef \w+\(|\bfunction\b[ \w]*\(|\w\(\)|\b(?:print|console\.log)\(|\bassert |\w\(\w*\) (?:return|print)"
)
_RESULT_OF_CODE = re.compile(r"\b(?:output|returns?|returned|prints?|printed|literal|evaluates?)\b")


class Task:
    """A task's text and options. What it derives from them is worked out on first use."""

    def __init__(self, text: str = "", options: Sequence[str] = ()) -> None:
        self.text = normalise(text)
        self.options_given = bool(options)
        self.options: tuple[Option, ...]
        if options:
            self.options = given_options(options, self.text)
        else:
            self.options = labelled_options(self.text) or named_options(self.text)

    def asking_for(self, wanted: Wanted) -> "Task":
        """The same task, where the user has said what type of answer it has."""
        task = copy(self)
        vars(task).update(wants=wanted, wants_literal=False, is_open=False)
        return task

    @cached_property
    def _asking(self) -> str:
        """The ends of the task, where the question stands; the middle of a long one is material."""
        return (self.text if len(self.text) <= 1200 else f"{self.text[:600]}\n{self.text[-600:]}").lower().strip()

    @cached_property
    def language(self) -> Language:
        return language_of(self.text)

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(map(stem, words_of(text := expand_negations(self.text)) + words_of(text.replace("'", ""))))

    @cached_property
    def names(self) -> frozenset[str]:
        """The stems of the words that it capitalises in mid-sentence."""
        return frozenset(map(stem, re.findall(r"(?<=[^.?!\n] )[A-Z]\w+", self.text[:5000])))

    @cached_property
    def figures(self) -> tuple[Value, ...]:
        return tuple(figure.value for figure in find_figures(self.text[:20_000], self.language))

    @cached_property
    def wants(self) -> Wanted | None:
        """The type of answer asked for, where the task asks for one thing only."""
        asking = self._asking
        if re.search(r"\band (?:\w+ )?(?:who|whom|what|which|where|when|why|how)\b", asking):
            return None
        if (question := _YES_NO.search(asking)) and not _QUESTION_WORD.search(
            re.split(r"[.!?\n] ?", asking[: question.start() + 2])[-1]
        ):
            return "yes_no"
        return next((wanted for wanted, pattern in _WANTS if re.search(pattern, asking)), None)

    @cached_property
    def is_open(self) -> bool:
        """Whether a whole reply is the answer (advice, an explanation), and not one name or fact within it."""
        return not self.text or bool(_OPEN.search(self._asking))

    @cached_property
    def wants_literal(self) -> bool:
        """Whether the answer is a program's result, where case, spacing and punctuation all matter."""
        asks = mentions(self._asking, ("output", "return", "print", "literal", "evaluate"))
        return (
            bool(asks and _RESULT_OF_CODE.search(self._asking) and _CODE.search(self.text[:5000])) and not self.is_open
        )
