"""Free text, taken apart for comparison: what it adds to the task, its figures, and what it denies."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from moot.reading.task import Task
from moot.text.figures import Figure, find_figures
from moot.text.value import Value
from moot.text.words import UNSPACED, expand_negations, stem, word_set

MAX_CHARS = 4_000
_TOKEN = re.compile(
    rf"[{UNSPACED}]+|(?:[A-Z]\.){{2,}}|[A-Z]\.(?= [A-Z])|\b(?:Mrs?|Ms|Dr|St|Mt|Jr|Sr)\.|'s\b"
    rf"|[^\W_{UNSPACED}](?:[^\W_{UNSPACED}]|[\u0900-\u0dff]|'(?!(?:s|ll|d|m|ve|re)\b)(?<!\b[ldcjn]')(?<!\b[LDC]')(?=[^\W\d]))*(?:\+\+|#)?|[^\s-]"
)
_UNSPACED_RUN = re.compile(rf"[{UNSPACED}]")
_UNSPACED_PIECE = re.compile(
    r"(ではありません|ではない|ません|ない|不是|没有|不|没|ไม่)|(または|或者|还是|或)|([\u3040-\u309f]+|[的是了在为為])|(\0)"
)
FILLER = frozenset(
    map(
        stem,
        word_set(
            """answer called known named name titled term word famous famously commonly generally widely usually
            typically often actually probably likely believe think know guess sure certainly definitely course clearly
            according sources search results considered referred located situated found currently originally indeed
            sir mr mrs ms dr ll d m ve re based information well between now rather many type kind sort form""",
        ),
    )
)
_NAME_PARTICLES = word_set("of de la le van von der da di del du bin al el the")


class Token(NamedTuple):
    text: str
    stem: str
    role: str
    """One of `word`, `figure`, `function`, `negation`, `or`, `and`, `mark`."""
    novel: bool
    """Whether it carries meaning that the task did not already hold."""
    denied: bool = False


class Phrase(NamedTuple):
    """A run of words that belong together, such as a name."""

    stems: tuple[str, ...]
    """Only the novel ones, unless there are none."""
    text: str
    is_name: bool
    start: int
    end: int


class Statement:
    """A sentence or short text, read in the light of its task."""

    def __init__(
        self, text: str, task: Task, reply: str = "", stressed: Sequence[str] = (), *, is_list: bool = False
    ) -> None:
        self.text = text
        self.is_list = is_list
        """Whether it holds the items of a list, and so is the same only as the same list."""
        self.stressed = stressed
        """What its author put in bold."""
        self.task = task
        self.reply = reply or text
        """The whole reply that it is part of."""

    @cached_property
    def expanded(self) -> str:
        return expand_negations(self.text[:MAX_CHARS])

    @cached_property
    def figures(self) -> list[Figure]:
        return find_figures(
            self.expanded, self.task.language, versions=self.task.wants == "version", day_first=self.task.day_first
        )

    @cached_property
    def tokens(self) -> tuple[Token, ...]:
        tokens: list[Token] = []
        position = 0
        given = {(value.key, value.unit) for value in self.task.figures} if self.figures else set()
        for value, start, end in self.figures:
            tokens += self._words(self.expanded[position:start])
            name = f"{value.qualifier}{value.key}{value.unit}"
            tokens.append(Token(self.expanded[start:end], name, "figure", (value.key, value.unit) not in given))
            position = end
        return _mark_denials([*tokens, *self._words(self.expanded[position:])])

    def _words(self, text: str) -> list[Token]:
        language, tokens = self.task.language, []
        for match in _TOKEN.finditer(text):
            word, lower = match[0], match[0].lower()
            if _UNSPACED_RUN.match(word):
                tokens += self._unspaced(word)
            elif _is_letter_or_acronym(word, tokens[-1] if tokens else None):
                tokens.append(Token(word, lower, "word", True))
            elif lower in language.function_words:
                roles = {"negation": language.negations, "or": language.either, "and": language.both}
                role = next((role for role, words in roles.items() if lower in words), "function")
                tokens.append(Token(word, lower, role, False))
            elif word[0].isalnum():
                base = stem(word.replace(".", "").replace("'", ""))
                tokens.append(Token(word, base, "word", base not in self.task.stems and base not in FILLER))
            else:
                tokens.append(Token(word, word, "mark", False))
        return tokens

    def _unspaced(self, run: str) -> list[Token]:
        """With no spaces to go by, cut at grammatical particles and at whatever the task itself says."""
        tokens = []
        for index, piece in enumerate(_UNSPACED_PIECE.split(run)):
            role = ("word", "negation", "or", "function", "mark")[index % 5]
            if piece and role == "word":
                shared = next((n for n in range(min(len(piece), 40), 1, -1) if piece[:n] in self.task.text), 0)
                shared = shared if shared == len(piece) or len(piece) - shared > 1 else 0
                parts = ((piece[:shared], False), (piece[shared:], True))
                tokens += [Token(part, part, role, novel) for part, novel in parts if part]
            elif piece:
                tokens.append(Token(piece, piece, role, False))
        return tokens

    @cached_property
    def content(self) -> tuple[str, ...]:
        """The stems of all its words and figures, in order."""
        return tuple(token.stem for token in self.tokens if token.role in ("word", "figure"))

    @cached_property
    def new_figures(self) -> list[Value]:
        """Those that the task does not give."""
        tokens = (token for token in self.tokens if token.role == "figure")
        return [figure.value for figure, token in zip(self.figures, tokens, strict=True) if token.novel]

    @cached_property
    def denied(self) -> frozenset[str]:
        return frozenset(token.stem for token in self.tokens if token.denied and token.role in ("word", "figure"))

    @cached_property
    def affirmed(self) -> frozenset[str]:
        return frozenset(token.stem for token in self.tokens if not token.denied and token.role in ("word", "figure"))

    @cached_property
    def phrases(self) -> tuple[Phrase, ...]:
        """Its names and other runs of novel words that are not denied. If nothing is novel, all of them."""
        found = self._phrases(novel_only=True)
        return found or self._phrases(novel_only=False)

    def _phrases(self, *, novel_only: bool) -> tuple[Phrase, ...]:
        tokens, phrases, start = self.tokens, [], 0
        while start < len(tokens):
            end = self._phrase_end(start)
            words = [token for token in tokens[start:end] if token.role in ("word", "figure")]
            stems = tuple(token.stem for token in words if token.novel or not novel_only)
            if stems and not any(token.denied for token in words):
                text = " ".join(token.text for token in tokens[start:end])
                phrases.append(Phrase(stems, text, _is_capital(tokens[start]), start, end))
            start = end
        return tuple(phrases)

    def _phrase_end(self, start: int) -> int:
        tokens, end = self.tokens, start + 1
        if tokens[start].role not in ("word", "figure"):
            return end
        is_name = _is_capital(tokens[start])
        if is_name and (closing := self._title_end(start)):
            return closing
        while end < len(tokens):
            token, following = tokens[end], tokens[min(end + 1, len(tokens) - 1)]
            if is_name and token.text in _NAME_PARTICLES and _is_capital(following) and following.novel:
                end += 2
                continue
            joins = _is_capital(token) == is_name and (is_name or token.novel == tokens[start].novel)
            numbered = token.role == "figure" and is_name and tokens[start].novel and len(token.text) < 4
            if token.role not in ("word", "figure") or not (joins or numbered):
                break
            end += 1
        return end

    def _title_end(self, start: int) -> int | None:
        """Where the quotation marks around a title close, if one opens just before `start`."""
        before = [token.text for token in self.tokens[:start]]
        if before.count('"') % 2 == 0 or '"' not in before[-3:]:
            return None
        return next((at for at in range(start, min(start + 10, len(self.tokens))) if self.tokens[at].text == '"'), None)


def _is_letter_or_acronym(word: str, previous: Token | None) -> bool:
    """Capitals that only look like function words: vitamin A, World War I, the US."""
    follows_word = previous is not None and previous.role == "word"
    follows_name = follows_word and previous is not None and previous.text.istitle()
    return word in ("US", "WHO", "IT") or (word == "A" and follows_word) or (word == "I" and follows_name)


def _is_capital(token: Token) -> bool:
    return token.role == "word" and not token.text.islower()


def _denies_what_follows(token: Token, following: str) -> bool:
    if token.role == "negation":
        return following not in ("only", "just", ".")
    return token.stem == "except" or f"{token.stem} {following}" in ("rather than", "instead of", "other than")


def _mark_denials(tokens: list[Token]) -> tuple[Token, ...]:
    """A negation reaches to the end of its clause; so does "rather than" or "instead of"."""
    marked: list[Token] = []
    denying = False
    for index, token in enumerate(tokens):
        following = tokens[index + 1].stem if index + 1 < len(tokens) else ""
        if token.role == "negation" and _UNSPACED_RUN.match(token.text) and token.text[0] in "でまな":
            marked = [earlier._replace(denied=True) for earlier in marked]
        elif _denies_what_follows(token, following):
            denying = True
        elif token.stem in (",", ";", ".", ":", "!", "?", ")", "。", "but", "and", "because", "so", "since", "sondern"):
            denying = False
        marked.append(token._replace(denied=True) if denying else token)
    return tuple(marked)
