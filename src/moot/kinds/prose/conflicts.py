"""Differences that keep two statements apart, however alike they look: figures, polarity, direction and roles."""

import re
from functools import lru_cache
from itertools import combinations

from moot.kinds.prose.statement import MAX_CHARS, Statement, Token
from moot.text.value import same_value
from moot.text.words import stem, word_set

_OPPOSITES = [
    tuple(frozenset(map(stem, side.split())) for side in pair.split("/"))
    for pair in (
        "increase rise rose risen grow grew grown raise gain up higher profit surplus add improve/"
        "decrease fall fell fallen drop shrink shrank lower reduce decline loss lost down deficit subtract cut worsen",
        "more larger bigger greater longer/less fewer smaller shorter",
        "before earlier early ahead/after later late behind",
        "above over/below under",
        "buy bought/sell sold",
        "refund credit/charge debit",
        "enable allow permit accept approve/disable deny forbid reject block",
        "north northern/south southern",
        "east eastern/west western",
        "faster/slower",
        "min minimum/max maximum",
        "pass succeed/fail",
        "win won/lose lost",
        "import/export",
        "include/exclude",
        "upgrade/downgrade",
    )
]
RISING, FALLING = _OPPOSITES[0]
NEGATING_PREFIXES = ("un", "in", "im", "il", "ir", "non", "dis")
_DEGREE_PREFIX = re.compile(r"\b(?:(over|hyper)|under|hypo)-?([a-z]{3,})")
_ONE_WAY = word_set("to from than by for into onto of on in with")
_SYMMETRIC = frozenset(map(stem, word_set("married marry meet met versus vs with equal plus times")))
_FLAG = re.compile(r"(?<!\S)--?[A-Za-z][\w-]*")
_FAMILIES = (
    _FLAG,
    re.compile(r"(?<!\S)(?:\.\.?|~)?/\w[\w./-]*\w"),
    re.compile(r"\b[a-z]+(?:-[a-z\d]+)+$"),
    *(
        re.compile(rf"\b({members})\b", re.IGNORECASE)
        for members in (
            "(?:mon|tues|wednes|thurs|fri|satur|sun)day",
            "today|tomorrow|yesterday",
            "spring|summer|autumn|fall|winter",
            "q[1-4]|h[12]",
            "(?<=per )[a-z]+",
            "gross|net",
            "must|shall|may(?! \\d)",
        )
    ),
)
_TAX = r"(?:the\ )?(?:\d+%\ )?(?:vat|gst|hst|(?:sales\ )?tax(?:es)?)\b"
_TAX_BASIS = re.compile(
    rf"""(?:(?P<net>\+|\b(?:plus|before|pre|ex(?:cl\w*)?|without|net|not\ incl\w*))|\b(?:inc(?:l\w*)?|with))
        [-.]?\ ?(?:of\ )?{_TAX}
    | \b{_TAX}[-\ ](?:is\ )?(?:(?P<net_after>excl\w+|extra|on\ top|not\ incl\w+|(?:to|will)\ be\ added)|incl\w+)""",
    re.VERBOSE | re.IGNORECASE,
)
_TUPLE = re.compile(r"\((\w+(?: asc| desc)?(?:, ?\w+(?: asc| desc)?)+)\)")
_SYNONYMS = {"fall": "autumn", "shall": "must"}
_MAX_REACH = 8
_NUMERAL = re.compile(r"-?\d[\d.,]*")


def differ_in_substance(one: Statement, other: Statement) -> bool:
    return figures_differ(one, other) or points_the_other_way(one, other)


def points_the_other_way(one: Statement, other: Statement) -> bool:
    return any(differ(one, other) for differ in (_opposites, roles_swapped, _particulars_differ, tax_bases_differ))


def degrees_differ(one: Statement, other: Statement) -> bool:
    """Whether one finds too much of what the other finds too little of: overwatered, underwatering."""
    first, second = _degrees(one), _degrees(other)
    is_opposed = any((root, not too_much) in second - first for root, too_much in first - second)
    return is_opposed and not (one.denied or other.denied)


def _degrees(statement: Statement) -> set[tuple[str, bool]]:
    return {(stem(root), bool(too_much)) for too_much, root in _DEGREE_PREFIX.findall(statement.expanded.lower())}


def tuples_differ(one: Statement, other: Statement) -> bool:
    """Whether they list like columns or arguments in brackets, but not the same ones in the same order."""
    first, second = (
        {tuple(found.replace(" ", "").split(",")) for found in _TUPLE.findall(each.expanded.lower())}
        for each in (one, other)
    )
    overlap = any(set(own) & set(theirs) for own in first for theirs in second)
    return overlap and first.isdisjoint(second)


def tax_bases_differ(one: Statement, other: Statement) -> bool:
    return {tax_basis(one.text), tax_basis(other.text)} == {"net", "gross"}


def tax_basis(text: str) -> str | None:
    """Whether a price is said to be `net` or `gross` of a tax on sales."""
    found = _TAX_BASIS.search(text)
    return found and ("net" if found["net"] or found["net_after"] else "gross")


def _particulars_differ(one: Statement, other: Statement) -> bool:
    """Whether they name different members of one family: Monday and Friday, must and may, `-d` and `-D`."""
    for first, second in zip(_particulars(one.expanded), _particulars(other.expanded), strict=True):
        if first - second and second - first:
            return True
    first, second = (set(_FLAG.findall(statement.expanded)) for statement in (one, other))
    return first != second and not (one.task.is_open and first and second)


@lru_cache(maxsize=256)
def _particulars(text: str) -> list[set[str]]:
    return [
        {_SYNONYMS.get(word.lower(), word.lower()) if family.flags & re.I else word for word in family.findall(text)}
        for family in _FAMILIES
    ]


def figures_differ(one: Statement, other: Statement) -> bool:
    """Whether each gives a figure that the other does not, or they are one text but for their figures."""
    if has_own_figure(one, other) and has_own_figure(other, one):
        return True
    if one.text == other.text or _NUMERAL.sub("0", one.text) != _NUMERAL.sub("0", other.text):
        return False
    return len(one.text) > MAX_CHARS or [f.value.key for f in one.figures] != [f.value.key for f in other.figures]


def has_own_figure(one: Statement, other: Statement) -> bool:
    if not one.figures:
        return False
    theirs = {figure.value for figure in other.figures}
    own = {figure.value for figure in one.figures} - theirs
    return any(not any(same_value(value, rival) for rival in theirs) for value in own)


def polarity_differs(one: Statement, other: Statement) -> bool:
    """Whether one denies just what the other affirms."""
    return any(
        denier.denied and denier.denied - denier.affirmed and denier.denied <= affirmer.affirmed - affirmer.denied
        for denier, affirmer in ((one, other), (other, one))
    )


def _opposites(one: Statement, other: Statement) -> bool:
    if one.denied or other.denied:
        return False
    for first, second in ((one.affirmed, other.affirmed), (other.affirmed, one.affirmed)):
        own, theirs = first - second, second - first
        if any(own & this and theirs & that and not first & that and not second & this for this, that in _OPPOSITES):
            return True
        if any(prefix + word in theirs for word in own if len(word) > 2 for prefix in NEGATING_PREFIXES):
            return True
    return False


def roles_swapped(one: Statement, other: Statement) -> bool:
    """ "Ann owes Ben" against "Ben owes Ann", or against "Ann is owed by Ben"."""
    first, second = _skeleton(one), _skeleton(other)
    names = (
        {token.stem for token in one.tokens if token.role == "word" and token.text.istitle()} if one.figures else set()
    )
    places = {word: at for at, word in enumerate(second) if second.count(word) == 1 == first.count(word)}
    shared = [(at, places[word]) for at, word in enumerate(first) if word in places and word not in _ONE_WAY]
    for (start, there), (end, other_there) in combinations(shared, 2):
        if not 1 < end - start <= _MAX_REACH:
            continue
        link, other_link = first[start + 1 : end], second[min(there, other_there) + 1 : max(there, other_there)]
        if "," in link or set(link) <= _SYMMETRIC | {"of", "in"}:
            continue
        if there > other_there and link == other_link:
            return True
        are_names = {first[start], first[end]} <= names
        if there > other_there and are_names and other_link and {",", *_ONE_WAY}.isdisjoint([*link, *other_link]):
            return True  # "Ann owes Ben" against "Ben should pay Ann".
        if there < other_there and other_link and ([*link, "by"] == other_link or [*other_link, "by"] == link):
            return True
    return False


def _skeleton(statement: Statement) -> list[str]:
    """Its words and prepositions, with each name as its last word."""
    tokens = statement.tokens[:120]

    def is_name(token: Token) -> bool:
        return token.role == "word" and token.text.istitle()

    return [
        "," if token.role in ("and", "or") or token.stem in ",;:.(" else token.stem
        for token, following in zip(tokens, (*tokens[1:], None), strict=False)
        if (token.role in ("word", "figure", "and", "or") or token.stem in _ONE_WAY or token.stem in ",;:.(")
        and not (following and is_name(token) and is_name(following) and token is not tokens[0])
    ]
