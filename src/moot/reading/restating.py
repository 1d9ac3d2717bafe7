"""Turn a question and its bare answer into the statement that they make together."""

import re

from moot.text.english import AUXILIARY
from moot.text.words import sentences_of

_BE = "is|are|was|were|am"
_NAME = r"(?-i:(?:the )?[A-Z\"]\S*(?: (?:(?:and|of|the|or) )*[A-Z\d]\S*)*)"
_SUBJECT = rf"(?:there|it|he|she|they|we|i|you)\b|{_NAME}|(?:the|this|that|an?|our|my) \S+|\S+"
_RULES = (
    (r"(?:please )?(?:state|give|name|find|tell me|report|extract|identify|provide|list) (.+)", r"\1 is {}"),
    (rf"(?:what|who|which)(?:'s| ({_BE})) ((?:the|an?|his|her|its|their|our) .+|[A-Z]\S*(?: \S+){{0,3}})", r"\2 is {}"),
    (rf"how (?:many|much) (.+?) (?:{_BE}) there\b(.*)", r"There are {} \1\2"),
    (r"how (?:many|much) ?(.*?) (?:do|does|did) (.+)", r"\2 {} \1"),
    (r"how (?:many|much) (.+)", r"{} \1"),
    (rf"how (\w+) ({_BE}) (.+)", r"\3 \2 {}"),
    (r"how \w+ (?:do|does|did|will) (.+)", r"\1 {}"),
    (
        r"(?:when|where|(?:in|on|at) (?:what|which) [\w ]{1,30}?|what (?:year|date|time)) (?:do|does|did|will) (.+)",
        r"\1 in {}",
    ),
    (
        rf"(?:when|where|(?:in|on|at) (?:what|which) [\w ]{{1,30}}?|what (?:year|date|time)) ({_BE}) (.+) (\w+ed|"
        r"born|built|held|set|made)",
        r"\2 \1 \3 in {}",
    ),
    (rf"(?:when|where|(?:in|on|at) (?:what|which) [\w ]{{1,30}}?) ({_BE}) (.+)", r"\2 \1 in {}"),
    (r"(?:what|which|who|whom)\b.{0,40}? (?:do|does|did) (.+)", r"\1 {}"),
    (r"(?:who|what) (\w+(?:ed|s)|wrote|won|sang|made|built|led) (.+)", r"{} \1 \2"),
    (rf"which ((?:{AUXILIARY}) .+)", r"{} \1"),
    (rf"(?:what|which) (.{{1,60}}?) ((?:{AUXILIARY}|\w+ed) .+)", r"{} is the \1 that \2"),
    (r"who (.+)", r"{} \1"),
    (r"(.+ )(?:what|which)(?: other)?(?: \w+){1,2}", r"\1{}"),
    (r"(.+ )(?:what|which|how many|how much) (.+)", r"\1{} \2"),
    (r"(.+ by )whom?(,? .+)", r"\1{}\2"),
    (r"(.+ )(?:what|who|whom|where|when)", r"\1{}"),
)


def question_of(task: str) -> str:
    """The sentence of the task that asks."""
    sentences = sentences_of(task[-2000:])
    asking = next(
        (sentence for sentence in reversed(sentences) if sentence.endswith("?")), sentences[0] if sentences else ""
    )
    asking = re.split(r"""(?<=[.!]["']) (?=[A-Z])""", asking)[-1] if asking.endswith("?") else asking
    return " ".join(asking[-400:].split()).rstrip(" ?.!")


def restate(task: str, answer: str) -> str:
    """ "Who wrote it?" and "Ann" give "Ann wrote it.". The grammar is rough, which entailment models forgive."""
    question, answer = question_of(task), answer.rstrip(".!")
    # "Who is older, Ann or Ben?": the alternatives are no part of the statement.
    if " or " in question and answer.lower() in question.lower():
        question = re.sub(r"(?i)^((?:who|which|what)\b[^,:]+)[,:] .+ or .+", r"\1", question)
    question = re.sub(r"(?i)^(?:which|who) of the following ", "Who ", question)
    for pattern, template in _RULES:
        if match := re.fullmatch(pattern, question, re.IGNORECASE):
            before, _, after = template.partition("{}")
            statement = f"{match.expand(before)}{answer}{match.expand(after)}".strip()
            return f"{statement[0].upper()}{statement[1:]}."
    return f"{question}? {answer}." if question else f"{answer}."


def affirm(task: str) -> str:
    """What a yes to the task asserts: "Can the bridge reopen?" gives "the bridge can reopen."."""
    question = question_of(task)
    match = re.fullmatch(rf"(.+, )?({AUXILIARY}) ({_SUBJECT})(.*)", question, re.IGNORECASE)
    return f"{match[1] or ''}{match[3]} {match[2].lower()}{match[4]}." if match else f"{question}."
