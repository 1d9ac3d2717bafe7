"""What a task tells about the answers to expect."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Literal

from moot.reading.options import (
    Option,
    alternatives_in,
    candidates_in,
    given_options,
    labelled_options,
    named_options,
    verdict_options,
)
from moot.reading.restating import question_of
from moot.text.english import AUXILIARY, LOWER_BOUND, UPPER_BOUND
from moot.text.figures import find_figures
from moot.text.value import AMOUNTS, Value, is_year
from moot.text.words import (
    ENGLISH,
    Language,
    ends_of,
    expand_negations,
    language_of,
    mentions,
    normalise,
    stem,
    unhumped,
    words_of,
)
from moot.types.tools import Tool

Wanted = Literal["amount", "year", "date", "moment", "time", "version", "identifier", "yes_no"]

_MEASURE = (
    "number|size|count|total|sum|product|price|cost|amount|value|probability|percent(?:age)?|rate|length|height|weight|"
    "distance|duration|age|population|area|volume|temperature|speed|balance|average|mean|square "
    "root|(?:status|error) code|maximum|minimum|"
    r"(?:most|fewest)(?= \w+[^\Wsu]s (?:an?|you|we|i|one|that)\b)"
)
_WANTS: tuple[tuple[Wanted, tuple[str, ...], str], ...] = (
    ("yes_no", ("yes", "true"), r"\b(?:yes ?(?:or|/) ?no|true ?(?:or|/) ?false)\b"),
    ("version", ("version", "release"), r"\b(?:which|what)\b(?: \S+){0,4} (?:version|release)\b(?! date| year)"),
    ("year", (" year",), r"\b(?:which|what) year\b"),
    (
        "date",
        (" da", " deadline"),
        r"\b(?:which|what)(?: is| was)?(?: the)?(?: \w+)? (?:date|day|deadline)\b(?! of the week|'s| rate)",
    ),
    (
        "moment",
        ("when", "wann", "quand", "cuándo", "what time", "local time"),
        rf"(?:^|[,.?] )(?:when (?:{AUXILIARY})\b|(?:when|wann|quand|cuándo)\b(?![^?]*,))"
        r"|\bwhat(?: local|(?:'s| is| was) the local)? time\b",
    ),
    (
        "amount",
        ("how ", "wie", "combien", "cuánt", "what", "which", "state", "give", "find", "calculate", "compute", "work"),
        r"\b(?=[hwcsgf])(?:how (?:many|much|long|old|far|tall|high|big|large|heavy|fast|deep|wide)\b"
        r"|(?:wie ?viele?|combien|cuánt\w+)\b"
        r"|\b(?:what(?:'s| is| was| are)?|which|state|give|find|work out)"
        rf"(?: the| its)?(?: \w+){{0,2}}? (?:{_MEASURE})\b"
        r"|\b(?:calculate|compute)\b|\bwhat(?:'s| is) [-\d(]"
        r"|\bwhat (?:do|does|did|will) [\w ]{1,80} (?:cost|weigh|pay|owe|come to)\b)",
    ),
)
"""Each pattern is tried only where one of its cues is there."""
_FULL_STOP = r"(?<!e\.g)(?<!i\.e)(?<!vs)\.['\")]? "
_YES_NO = re.compile(
    rf"(?:^|[.:?!]['\")]? |\n|, )(?:{AUXILIARY}) (?!you\b|not\b)"
    rf"(?:(?! or (?!not)|{_FULL_STOP})[^?\n]){{1,300}}(?:\?|$)"
)
_QUESTION_WORD = re.compile(r"\b(?:who|whom|whose|what|which|where|when|why|how)\b")
_OPEN = re.compile(
    r"\b(?=[a-z])(?:should|why|how (?:do|can|could|would|to|might) |your (?:opinion|advice|view|recommendation)"
    r"|next steps?|what(?: happened| went wrong| caused| do we do|(?:'s| is| was) (?:wrong|causing|going on))\b"
    r"|what(?:'s| is| was) the (?:\w+ ){0,2}(?:cause|plan|best way|problem|fix)\b)"
)
_ASKS_FOR_A_TEXT = re.compile(
    r"(?:[.:?!] |\n|please )(?:explain|describe|summari[sz]e|review|write|draft|recommend|advise|suggest|propose|"
    r"assess|evaluate|compare|translate|plan|discuss|diagnose|rewrite)\b"
)
_IN_ORDER = re.compile(
    r"(?:^|[.:?!] |\n|please )(?:rank|order|sort|arrange|prioriti[sz]e|sequence)\b(?! [#\d]| note|:)"
    r"|\b(?:(?:in|into|the|what|which) (?:\w+ ){0,2}(?:order|sequence)\b(?! to| [#\d]| (?:total|number|id|status|date))"
    r"|ranked|ranking|(?:\w+est|worst|most \w+) first"
    r"|(?:\w+est|worst|first|most(?: \w+)?) to (?:\w+est|worst|last|least|most)"
    r"|chronological|top (?:\d+|three|five|ten)\b"
    r"|(?:what|which|list|give|name)(?: \w+){0,4} (?:steps|stages|phases)\b)"
)
_PICK = re.compile(r"(?:^|[.:?!] |\n|please )(?:name|pick|choose|select|identify) the\b")
_IN_ANY_ORDER = re.compile(r"\b(?:any|no particular) order")
_ALL_THAT = re.compile(r"\b(?:select|choose|tick|check|pick|find|list|name|identify|extract|give) (?:all|every)\b")
_NOUNS = r"(?!does|has\b|was\b)(?:[a-z]{2,}[^\Wsui]s|people|children|criteria)\b"
_MODIFIER = rf"(?: (?!(?:{AUXILIARY}|what|which)\b)[\w-]+)"
# A word in -s is a plural, and no verb, where it follows "which" or "the", or where a verb or a preposition follows it.
_PLURAL = re.compile(
    r"(?:^|, )list\b|\b(?:who|what|which)(?: of [^?]{1,60})? (?:are|were)\b"
    rf"|\b(?:which|(?:name|pick|identify|extract|find) the{_MODIFIER}{{0,3}}?) {_NOUNS}(?! (?:the|an?|most)\b)"
    rf"|\b(?:which|what|name|identify|extract){_MODIFIER}{{0,4}}? {_NOUNS}"
    r"(?:$|[:,]| (?:do|does|did|are|were|have|can|should|will|must|need|make|of|from|that)\b)"
)
_SO_MANY = re.compile(r"(?i)^(?:name|give|list)(?: me)?(?: the)? (?:two|three|four|five|six|seven|eight|nine|ten|\d+) ")
_LATER_QUESTION_WORD = re.compile(r"(\b(?:[Ww]hich|[Ww]hat)\b.*?) (?:which|what)\b.*")
_MOST_CHARS_OF_A_QUESTION = 300
_DATE_FORMAT = re.compile(r"\b(dd(?=[-/.]mm[-/.]yy)|mm(?=[-/.]dd[-/.]yy))")
_CODE = re.compile(
    r"\bdef \w+\(|\bfunction\b[ \w]*\(|\w\(\)|\b(?:print|console\.log)\(|\bassert |\w\(\w*\) (?:return|print)"
)
_RESULT_OF_CODE = re.compile(r"\b(?:output|returns?|returned|prints?|printed|literal|evaluates?)\b")

# For each bound: words that ask for it anywhere, and questions that ask where a span ends or starts.
_BOUNDS = {
    "<=": (
        UPPER_BOUND,
        re.compile(r"until when\b|when (?:do|does|will) .* (?:end|expire)$|how long .*\bhave\b|how .* have to\b"),
    ),
    ">=": (LOWER_BOUND, re.compile(r"(?:from|since) (?:when|which)\b")),
}


class Task:
    """A task's `text` and `options`, as a kind is given them. What it derives from them is worked out on first use.

    Args:
        text: The question, with any material.
        options: The allowed answers, where the user gave them. Otherwise they are looked for in the text.
        tools: The tools that were offered. The attribute has them by name.
        sql_schema: The DDL of the tables that a query may read.
        entry_point: The name of the function that was asked for.

    >>> [option.text for option in moot.Task("Which is a metal?\\nA. Tin\\nB. Neon").options]
    ['Tin', 'Neon']
    """

    def __init__(
        self,
        text: str = "",
        options: Sequence[str] = (),
        *,
        tools: Sequence[Tool] = (),
        sql_schema: str | None = None,
        entry_point: str | None = None,
    ) -> None:
        self.source = text
        """As it was given. `text` has one spelling for look-alike characters."""
        self.tools = {tool.name: tool for tool in tools}
        self.sql_schema, self.entry_point = sql_schema, entry_point
        self.text = normalise(text)
        self.options_given = bool(options)
        self.options: tuple[Option, ...]
        if options:
            self.options = given_options(options, self.text)
        else:
            self.options = verdict_options(self.text) or labelled_options(self.text) or named_options(self.text)

    @cached_property
    def unspaced(self) -> str:
        """Its source with each run of white space as one space."""
        return " ".join(self.source.split())

    def asking_for(self, wanted: Wanted) -> "Task":
        """The same task, where the user has said what type of answer it has."""
        task = copy(self)
        vars(task).update(wants=wanted, wants_literal=False, is_open=False)
        return task

    @cached_property
    def _asking(self) -> str:
        """The ends of the task, where the question stands; the middle of a long one is material."""
        return ends_of(self.text, 600, "\n").lower().strip()

    @cached_property
    def language(self) -> Language:
        return language_of(self.text)

    @cached_property
    def stems(self) -> frozenset[str]:
        text = expand_negations(self.text)
        words = set(words_of(text)).union(words_of(text.replace("'", "")) if "'" in text else ())
        return frozenset(map(stem, words))

    @cached_property
    def things(self) -> dict[str, frozenset[str]]:
        """The words of its material that each stem may stand for, as "interval" may for `setInterval`."""
        found = defaultdict(set)
        # In "which host", the noun is the sort of thing asked for: any answer may repeat it.
        sorts = re.findall(r"(?i)\b(?:which|what) (\w+)", self.question)
        for word in set(re.findall(r"[^\W\d]\w+", self.text[:5000])).difference(sorts):
            for part in self.content_of(f"{word} {unhumped(word).replace('_', ' ')}"):
                found[part].add(stem(word))
        return {part: frozenset(words) for part, words in found.items()}

    @cached_property
    def question(self) -> str:
        """The sentence that asks."""
        return question_of(self.text)

    @cached_property
    def asked(self) -> frozenset[str]:
        """The stems of the question's own words, without those of any material around it."""
        return self.content_of(self.question)

    @cached_property
    def bounds_asked(self) -> frozenset[str]:
        """Which of "<=" and ">=" the question implies, so that an answer may leave it out."""
        words = words_of(self.question.replace(" May", ""))  # The month permits nothing.
        return frozenset(
            bound
            for bound, (cues, form) in _BOUNDS.items()
            if cues.intersection(map(stem, words)) or form.match(" ".join(words))
        )

    @cached_property
    def alternatives(self) -> tuple[str, ...]:
        """The two or more that an either-or question names."""
        return alternatives_in(self.question)

    @cached_property
    def rivals(self) -> tuple[frozenset[str], ...]:
        """For each option or alternative, the stems that no other has."""
        each = [self.content_of(text) for text in [option.text for option in self.options[:30]] or self.alternatives]
        counts = Counter(word for stems in each for word in stems)
        return tuple(frozenset(word for word in stems if counts[word] == 1) for stems in each)

    def content_of(self, text: str) -> frozenset[str]:
        """The stems of a text in the task's language, less its function words."""
        return frozenset(stem(word) for word in words_of(text) if word not in self.language.function_words)

    @cached_property
    def wants_order(self) -> bool:
        """Whether it asks for things in an order."""
        asking = self._asking.replace("order by", "") if "ORDER BY" in self.text else self._asking
        return bool(_IN_ORDER.search(asking)) and not _IN_ANY_ORDER.search(asking)

    @cached_property
    def wants_many(self) -> bool:
        """Whether it asks for several things."""
        # A name in -s, such as Kubernetes, is no plural; nor does a later "which" ask.
        question = re.sub(r"(?<= )([A-Z]\w+)s\b", r"\1", _LATER_QUESTION_WORD.sub(r"\1 it", self.question))
        return self.wants_order or bool(
            _ALL_THAT.search(self._asking) or _SO_MANY.search(self.question) or _PLURAL.search(question.lower())
        )

    @cached_property
    def candidates(self) -> tuple[str, ...]:
        """The things that it lists for the answer to choose from or to order, if it lists three or more."""
        return candidates_in(self.text[-2000:])

    @cached_property
    def day_first(self) -> bool | None:
        """Whether 03/04/2021 is in April, where the task states a format or is not in English."""
        lower = self.text.lower()
        stated = set(_DATE_FORMAT.findall(lower) if mentions(lower, ("yy",)) else ())
        if len(stated) == 1:
            return stated == {"dd"}
        return None if self.language is ENGLISH else True

    @cached_property
    def sets_a_sum(self) -> bool:
        """Whether it gives figures to work from."""
        return sum(value.kind in AMOUNTS and not is_year(value) for value in self.figures) >= 2

    @cached_property
    def rests_on_memory(self) -> bool:
        """Whether it is a short question that gives nothing to work from: no options, material, sum or formula."""
        is_short = 0 < len(self.text) <= _MOST_CHARS_OF_A_QUESTION and not re.search(r"[=\\^]", self.text)
        return is_short and not self.options and not self.sets_a_sum

    @cached_property
    def names(self) -> frozenset[str]:
        """The stems of the words that it capitalises in mid-sentence."""
        return frozenset(map(stem, re.findall(r"(?<=[^.?!\n] )[A-Z]\w+", self.text[:5000])))

    @cached_property
    def capitalised(self) -> frozenset[str]:
        """The stems of the words that it always capitalises, at the start of a sentence too."""
        words = re.findall(r"[^\W\d]\w+", self.text[:5000])
        lower = {stem(word) for word in words if word.islower()}
        return frozenset(stem(word) for word in words if word[0].isupper()) - lower

    @cached_property
    def figures(self) -> tuple[Value, ...]:
        return tuple(
            figure.value for figure in find_figures(self.text[:20_000], self.language, day_first=self.day_first)
        )

    @cached_property
    def wants(self) -> Wanted | None:
        """The type of answer asked for, where the task asks for one thing only."""
        asking = self._asking
        if re.search(
            r"and (?<=\band )(?:\w+ )?(?:who|whom|what|which|where|when|why|how)\b(?! (?:\w+ )?basis)", asking
        ):
            return None
        if (question := _YES_NO.search(asking)) and not _QUESTION_WORD.search(
            re.split(r"[.!?\n] ?", asking[: question.start() + 2])[-1]
        ):
            return "yes_no"
        worth_trying = ((wanted, pattern) for wanted, cues, pattern in _WANTS if mentions(asking, cues))
        return next((wanted for wanted, pattern in worth_trying if re.search(pattern, asking)), None)

    @cached_property
    def is_open(self) -> bool:
        """Whether a whole reply is the answer (advice, an explanation), and not one name or fact within it."""
        may_ask = mentions(self._asking, ("should", "why", "how ", "your ", "next step", "what"))
        if not self.text or (may_ask and _OPEN.search(self._asking)):
            return True
        return bool(_ASKS_FOR_A_TEXT.search(f"\n{self._asking}"))

    @cached_property
    def is_closed(self) -> bool:
        """Whether it has the look of a question that a yes could answer, as "Good to send?" has."""
        question = self.question.lower()
        return f"{question}?" in self._asking and not (_QUESTION_WORD.search(question) or self.alternatives)

    @cached_property
    def wants_a_name(self) -> bool:
        """Whether it asks for a person, a place or a pick, whatever figures go into the choice."""
        return bool({"who", "where", "which"}.intersection(words_of(self.question)) or _PICK.search(self._asking))

    @cached_property
    def wants_literal(self) -> bool:
        """Whether the answer is a program's result, where case, spacing and punctuation all matter."""
        asks = mentions(self._asking, ("output", "return", "print", "literal", "evaluate"))
        return (
            bool(asks and _RESULT_OF_CODE.search(self._asking) and _CODE.search(self.text[:5000])) and not self.is_open
        )
