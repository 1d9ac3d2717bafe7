"""Text as words and sentences: normalising, function words, negation and light stemming."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import sentencex
from stringzilla import Str


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class Language(NamedTuple):
    code: str
    function_words: frozenset[str]
    negations: frozenset[str]
    either: frozenset[str]
    both: frozenset[str]


def _language(code: str, function_words: str, negations: str, either: str, both: str) -> Language:
    every = word_set(f"{function_words} {negations} {either} {both}")
    return Language(code, every, word_set(negations), word_set(either), word_set(both))


ENGLISH = _language(
    "en",
    """a an the this that these those it its he she they them his her their him i we you me my our your is are was were
    be been being am do does did has have had will would shall should can could may might must of in on at to from by
    for with as into onto about than then so but if there here which who whom whose what when where why how also just
    very either both s 's such while because since though although however therefore thus hence""",
    "not no never neither nor none nobody nothing without cannot",
    "or",
    "and &",
)
LANGUAGES = (
    ENGLISH,
    _language(
        "de",
        "der die das den dem des ein eine einer ist sind war waren von im in zu mit es wie was wer wo wann welche "
        "welcher wird hat auf für am aus sich sie ich wir viel viele",
        "nicht kein keine keinen nie niemals ohne",
        "oder",
        "und",
    ),
    _language(
        "fr",
        "le la les un une des du de d l c est sont était en au aux à dans il elle ce qui que quel quelle où quand "
        "combien pour par sur nous je",
        "ne n pas non jamais aucun aucune sans",
        "ou",
        "et",
    ),
    _language(
        "es",
        "el la los las un una de del es son era fue en al a que qué cuál quién dónde cuándo cuánto cuántos por "
        "para con se",
        "no nunca ningún ninguna sin",
        "o",
        "y",
    ),
    _language(
        "it",
        "il lo la gli le l un una di del della dell è sono era in a che qual quale chi dove quando quanto per con",
        "non mai nessun nessuna senza",
        "o oppure",
        "e",
    ),
    _language(
        "pt",
        "o a os as um uma de do da é são era foi em no na que qual quem onde quando quanto por para com",
        "não nunca nenhum nenhuma sem",
        "ou",
        "e",
    ),
    _language(
        "nl",
        "de het een van is zijn was in op te dat die wat wie waar wanneer hoe hoeveel welke voor met",
        "niet geen nooit zonder",
        "of",
        "en",
    ),
    _language("ru", "в на это с по из к у что кто где когда какой какая сколько является", "не нет без", "или", "и"),
)

UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(r"[^\W_]+")
_ASCII_WORDS = bytes(ord(char.lower() if char.isalnum() else " ") for char in map(chr, range(128))).ljust(256)
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_VULGAR_FRACTION = re.compile("(?<=[0-9])(?=[¼-¾⅐-⅞])")
_PLAIN_MARKS = {"’": "'", "‘": "'", "“": '"', "”": '"', "−": "-", "–": "-", "⁄": "/", "\u200b": ""}
_EMPHASIS = re.compile(r"(?<![\w*)])(\*{1,3}|__)(?=[^\s*])([^*\n]{1,500}?)(?<=\S)\1(?![\w*(])")
_LINE_MARKUP = re.compile(r"^[ \t]{0,8}(?:#{1,6}|[*•]|-(?= [^\d]))[ \t]+", re.MULTILINE)
_NUMBERING = re.compile(r"^[ \t]{0,8}\d\d?[.)][ \t]+(?=\S)", re.MULTILINE)
_AFTER_A_UNIT = re.compile(r"\. (?:(?<=[\d/][a-z]\. )|(?<=\d [a-z]\. ))(?=[A-Z][a-z])")
"""The segmenter takes the "h." of "40 km/h." for an initial."""
_STRETCH = re.compile(r"[^\r\n]{1,4000}(?![^\r\n])|[^\r\n]{1,4000}[.!?] |[^\r\n]{1,4000}")
_CITATION = re.compile(
    r"(?<=[\w.,])(?<!\bis)(?: ?\[\d{1,2}(?:, ?\d{1,2})*\])+(?=[\s.,]|$)"
    r"| ?\((?:see |as mentioned in )?(?i:passage|source|document)s? \d[^)]{0,20}\)"
)
_CONTRACTION = re.compile(r"(?=[cwsn])(?:\b(?:can't|cannot|won't|shan't)|n't)\b", re.IGNORECASE)
_EXPANDED = {"can't": "can not", "cannot": "can not", "won't": "will not", "shan't": "shall not", "n't": " not"}


def mentions(text: str, pieces: tuple[str, ...]) -> bool:
    """Many times quicker than a pattern with no fixed start, so it is used to tell whether one is worth trying."""
    return any(map(finder_in(text), pieces))


def finder_in(text: str) -> Callable[[str], bool]:
    """Tells whether a piece is in the text, several times quicker than `in` where many are looked for."""
    is_there: Callable[[str], bool] = Str(text.encode(errors="replace")).__contains__
    return is_there


def shortened(text: str, most_chars: int) -> str:
    """The text on one line, ending in dots where it was cut."""
    line = " ".join(text.split())
    return line if len(line) <= most_chars else f"{line[: most_chars - 3]}..."


def ends_of(text: str, each: int, between: str = "") -> str:
    """The first and the last `each` characters of a text that is longer than both together."""
    return text if len(text) <= 2 * each else f"{text[:each]}{between}{text[-each:]}"


def normalise(text: str) -> str:
    """One spelling for look-alike characters. Superscripts become powers, so that 2² is never 22."""
    if text.isascii():
        return text
    if not unicodedata.is_normalized("NFKC", text):
        text = _VULGAR_FRACTION.sub(" ", _SUPERSCRIPTS.sub(r"^\g<0>", text.replace("º", "°")))
        text = unicodedata.normalize("NFKC", text)
    for mark, plain_mark in _PLAIN_MARKS.items():
        text = text.replace(mark, plain_mark)
    return text


def plain(text: str) -> str:
    """Normalised text without Markdown's emphasis, headings and bullets."""
    text = normalise(text)
    text = _EMPHASIS.sub(r"\2", text) if "*" in text or "__" in text else text
    text = (_LINE_MARKUP.sub("", text) if mentions(text, ("#", "*", "•", "- ")) else text).replace("`", "").strip()
    unnumbered, items = _NUMBERING.subn("", text) if "\n" in text else (text, 0)
    return unnumbered if items > 1 else text


def without_citations(text: str) -> str:
    """The text without marks such as "[3]", which are no figures."""
    return _CITATION.sub("", text) if mentions(text.lower(), ("[", "passage", "source", "document")) else text


def expand_negations(text: str) -> str:
    if not mentions(text.lower(), ("n't", "cannot")):
        return text
    return _CONTRACTION.sub(lambda match: _EXPANDED.get(match[0].lower(), match[0]), text)


def lower_in_place(text: str) -> str:
    """Lower case with every character where it was. Only a dotted capital I would grow."""
    return (text if text.isascii() else text.replace("İ", "I")).lower()


def words_of(text: str) -> list[str]:
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return _WORD.findall(text.casefold())


def unhumped(name: str, between: str = " ") -> str:
    """With the parts of each camelCase word set apart."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", between, name)


def language_of(text: str) -> Language:
    """The language with most function words in the text; English unless another is clearly ahead."""
    words = set(words_of(text[:500]))
    best = max(LANGUAGES, key=lambda language: len(words & language.function_words))
    clear = len(words & best.function_words) >= max(2, len(words & ENGLISH.function_words) + 1)
    return best if clear else ENGLISH


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """The word without case, Latin accents or inflection. A full stemmer would join "universe" to "university"."""
    word = word.casefold()
    if not word.isascii():
        word = re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", word))
    if len(word) <= 3 or not word.isalpha():
        return word
    word = re.sub(r"(?<=..)ie[sd]$", "y", word)
    word = re.sub(r"(?<=[sxz])es$|(?<=[cs]h)es$|(?<![siu])s$", "", word)
    base = re.sub(r"(?<=...)(?:ed|ing)$", "", word)
    if base != word and len(base) > 3 and base[-1] == base[-2] and base[-1] not in "lsfz":
        return base[:-1]
    return base.removesuffix("e") if len(base) > 4 else base


def sentences_of(text: str) -> list[str]:
    """Sentences, with each line of a list on its own."""
    # The segmenter slows down sharply on very long lines, so they are first cut where a sentence seems to end.
    lines = _STRETCH.findall(_AFTER_A_UNIT.sub(".\n", text))
    return [found for line in lines for part in _segments(line) if (found := part.strip())]


def _segments(line: str) -> list[str]:
    start = line[:-1]
    may_hold_several = "." in start or "!" in start or "?" in start or not line.isascii()
    return sentencex.segment("en", line) if may_hold_several else [line]


def singular(word: str) -> str:
    """A lower-case word without a plural's ending. Unlike `stem`, it keeps "silicone" apart from "silicon"."""
    if len(word) <= 3 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("ches", "shes", "xes", "sses", "oes")) else word[:-1]
