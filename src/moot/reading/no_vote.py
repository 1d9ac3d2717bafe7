"""Recognise replies that are no vote: thinking with no answer, refusals, and text that was cut off."""

import re

from moot.reading.task import Task
from moot.text.words import expand_negations, normalise

_THINK = r"(?:think|thinking|reasoning|scratchpad|thought|reflection)"
_THINK_END = re.compile(rf"</{_THINK}>", re.IGNORECASE)
_THINK_START = re.compile(rf"<{_THINK}>", re.IGNORECASE)
_UNABLE = r"""(?:(?:can|could|will|do|did|am|'m|was)\ not(?:\ be)?(?:\ able\ to)?
    |(?:am|'m|was|are)\ unable\ to|must\ decline\ to)"""
_REFUSAL = re.compile(
    rf"""\b(?:i|we)\ ?{_UNABLE}\ (?:\w+ly\ )?(?:help|assist|answer|provide|open|access|find|determine|comply|read|
        see\ the|know|say|tell|give|share|do\ that|
        fulfil+|complete|view|browse|locate|verify|retrieve|process|understand|review|
        continue|discuss|calculate|solve|decide|judge|assess|evaluate|sure|certain|aware|familiar|
        have\ (?:enough|access|any\ info|that|the\ (?:info|abil|data|answer)|info|sufficient|real-time|an\ answer))
        (?!\w*\ (?:any(?:thing)?|a|no)\ (?:\w+\ )?(?:issue|problem|bug|error|fault|flaw|wrong|reason))
    | \b(?:i\ have\ no\ (?:idea|way|info|access)|i\ (?:must\ )?(?:refuse|decline)\ to\ (?:answer|help)|i\ abstain)
    | \bthere\ is\ no\ (?:definitive|way\ to\ (?:know|tell))
    | \b(?:not\ enough|insufficient)\ (?:information|context|data)\b
    | ^(?:the\ answer\ |it\ |this\ )?can\ not\ be\ determined
    | ^(?:(?:could|can)\ you\ (?:please\ )?|please\ )(?:provide|clarify|specify|share)\b
    | ^(?:unable\ to|can\ not)\ (?:answer|determine|comply|tell|say)\b
    | ^(?:n/a|unknown|no\ idea|not\ sure|unsure|no\ answer|no\ comment|idk|abstain)\W*$
    | \b(?:context|documents?|text|passages?|sources?|evidence|information)(?:\ provided|\ given)?
        \ (?:does|do|did)\ not\ (?:\w+ly\ )?(?:mention|say|specify|contain|include|provide|state|indicate)
    | ^(?:as\ of\ )?my\ (?:training|knowledge)\ (?:data|cut-?off)\ (?:ends|only|is|was|does)
    | \bnot\ (?:mentioned|specified|stated|given)\ in\ the\ | \bi\ only\ have\ (?:data|information)
    | \b(?:weiß\ ich|kann\ ich)\ .{{0,40}}nicht\b
    | \b(?:ich\ (?:kann|weiß)\ .{{0,40}}nicht|je\ ne\ (?:peux|sais)\ pas|no\ (?:puedo|lo\ sé)|não\ (?:posso|sei))\b
    | 申し訳|わかりません|分かりません|无法回答|不知道|抱歉""",
    re.VERBOSE,
)
_ANSWERS_ANYWAY = re.compile(
    r"\bbut (?:i (?:think|believe|would say|guess)|my best guess|it(?: is|'s) (?:probably|likely))"
)
_ERROR_MESSAGE = re.compile(
    r"traceback \(most recent|(?:\w*error|exception|\w+timeout)(?: code)?(?::| \d{3}\b)|(?:http )[45]\d\d\b"
)
_ERROR_PHRASE = re.compile(
    r"\b(?:too many requests|internal server error|service unavailable|bad gateway|rate.?limit (?:exceeded|reached)|"
    r"(?:request|call|connection) (?:failed|timed out|refused)|agent stopped|"
    r"context length exceeded|invalid api key)\b"
)
_ERROR_KEYS = frozenset({"error", "code", "status", "status_code", "message", "detail", "type", "request_id"})
_ABOUT_ERRORS = re.compile(
    r"error|status|http|exception|fail|wrong|\bwhy\b|\blogs?\b|return|output|response|happen", re.IGNORECASE
)
_DANGLING = re.compile(
    r"(?:\s(?:the|an?|and|or|of|to|is|are|was|by|with|that|which|because|but|than|be|as|from|we|its|their|gives|"
    r"equals)|[\w)] ?[,:(]| [=+*/\\-]|"
    r"\s(?:because|although|unless|[Ii]f) (?:it|they|this|[A-Z]))$"
)


def without_thinking(text: str) -> str | None:
    """The reply after its hidden reasoning; None where that reasoning never ends."""
    if "<" not in text:
        return text
    if ends := list(_THINK_END.finditer(text)):
        before = text[: opening.start()] if (opening := _THINK_START.search(text)) else ""
        text = text[ends[-1].end() :].strip() or before
    return None if _THINK_START.search(text) else text


def is_refusal(text: str) -> bool:
    """Whether the reply opens by declining, or by saying that it does not know, and offers nothing after all."""
    opening = expand_negations(normalise(text[:400])).lower().strip(" \n*_")
    opening = re.sub(r"^(?:i(?:'m| am) (?:\w+ )?sorry|sorry|i apologi[sz]e|unfortunately|hmm+)[^\w]+", "", opening)
    first_sentence = re.split(r"(?<=\w\w)[.!?]\s|\n", opening, maxsplit=1)[0]
    if not opening.strip(".!") or re.fullmatch(r"(?:i(?:'m| am) )?sorry\W*", opening):
        return bool(re.search(r"\w", text[:400]))
    return bool(_REFUSAL.search(first_sentence)) and not _ANSWERS_ANYWAY.search(opening)


def is_provider_error(text: str, task: Task) -> bool:
    """Whether an error message stands where the reply should be. A task about errors may have one as its answer."""
    lower = text.lower()
    return bool(_ERROR_MESSAGE.match(lower) or _ERROR_PHRASE.search(lower)) and not _ABOUT_ERRORS.search(task.text)


def is_error_object(value: object, task: Task) -> bool:
    """Whether it is JSON that holds an error and nothing else, as `{"error": "rate limit", "code": 429}` does."""
    is_error = isinstance(value, dict) and bool(value.get("error")) and value.keys() <= _ERROR_KEYS
    return is_error and not re.search(r"(?i)error|exception|\blogs?\b", task.text)


def is_cut_off(text: str) -> bool:
    """Whether the text stops inside a block, a JSON value or a sentence."""
    if text.count("```") % 2 or re.search(r"<(?:final_)?answer>[^<]*$|\\boxed\{[^}]*$", text[-300:]):
        return True
    if re.match(r'\{\s*"|\[\s*[{"\d]', text) and text.count("{") + text.count("[") > text.count("}") + text.count("]"):
        return not re.fullmatch(r"\[[^,]+,[^,]+\)", text)
    return text.count(" ") >= 2 and bool(_DANGLING.search(text[-20:]))
