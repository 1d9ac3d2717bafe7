"""Recognise replies that are no vote: thinking with no answer, refusals, and text that was cut off."""

import re

from moot.reading.task import Task
from moot.text.words import expand_negations, mentions, normalise

_THINK = r"(?:think|thinking|reasoning|scratchpad|thought|reflection)"
_THINK_END = re.compile(rf"</{_THINK}>", re.IGNORECASE)
_THINK_START = re.compile(rf"<{_THINK}>", re.IGNORECASE)
_HARMONY_FINAL = re.compile(r"<\|channel\|>final(?: ?<\|constrain\|>\w+)?<\|message\|>|(?<=[^\s\"'`])assistantfinal")
_HARMONY_OPENING = re.compile(r"\s*(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary)|analysis(?=[A-Z])")
_CONTROL_TOKEN = re.compile(r"<\|(?:return|end|im_end|eot_id|endoftext)\|>")
_REFUSAL = re.compile(
    r"""
    # Testing once for the start of a word spares trying each form at every letter.
    (?!\ )(?:(?<!\w)|(?![\0-\x7f]))(?:
    # The speaker is unable to do something, other than to find fault or to give advice.
    \b(?:i|we)\ ?(?:\w+ly\ |just\ |still\ )?
        (?:(?:can|could|will)\ not(?:\ be\ able\ to)?|(?:am|'m|was|are)\ (?:not\ (?:able|going)|unable)\ to
            |must\ decline\ to)
        \ (?!(?:\w+ly\ |in\ good\ conscience\ )?(?:recommend(?!\ \w+\ (?:specific|particular))
            |approve|agree|support|sign|accept|merge|ship|stress|wait
            |overstate|fault|justify|think\ of|promise|guarantee|rule|let|go|use|be)\b
            |\w+\ (?:any(?:thing)?|a|no)\ (?:\w+\ )?(?:issue|problem|bug|error|fault|flaw|wrong|reason))\w
    # The speaker lacks knowledge or its sources.
    | \bi\ (?:\w+ly\ )?(?:do|did)\ not\ (?:\w+ly\ )?(?:know|recall|recogni[sz]e|understand
            |see\ (?:the|\w+\ \w+\ attached)
        |have(?!\ (?:any\ |an?\ )?(?:\w+\ )?(?:issue|problem|objection|concern|doubt|preference|to\b)))
    | \bi\ ?(?:am|'m)\ not\ (?:\w+ly\ )?(?:sure|certain|aware|familiar)
    | \bi\ (?:have\ no\ (?:\w+\ )?(?:idea|way|info|access|record|data|knowledge)|only\ have\ (?:data|information)
        |(?:must\ )?(?:refuse|decline)\ to\ (?:answer|help)|abstain)
    | \bi\ can\ only\ (?:help|assist|answer|discuss)\b
    | ^no\ \w+\ (?:was|is|has\ been)\ (?:attached|provided|included|shared)\b
    | \bthere\ is\ no\ (?:definitive|way\ to\ (?:know|tell))
    | \b(?:not\ enough|insufficient)\ (?:information|context|data)\b
    | ^(?:the\ answer\ |it\ |this\ )?can\ not\ be\ determined
    | ^(?:(?:could|can)\ you\ (?:please\ )?|please\ )(?:provide|clarify|specify|share|paste|send|tell\ me)\b
    | ^(?:unable\ to|can\ not)\ (?:answer|determine|comply|tell|say)\b
    | ^(?:n/a|unknown|no\ idea|not\ sure|unsure|no\ answer|no\ comment|idk|abstain)\W*$
    | \b(?:context|documents?|text|passages?|sources?|evidence|information)(?:\ provided|\ given)?
        \ (?:does|do|did)\ not\ (?:\w+ly\ )?(?:mention|say|specify|contain|include|provide|state|indicate)
    | ^(?:as\ of\ )?my\ (?:training|knowledge)\ (?:data|cut-?off)\ (?:ends|only|is|was|does)
    | \bnot\ (?:mentioned|specified|stated|given)\ in\ the\b
    | \b(?:weiß\ ich|kann\ ich)\ .{0,40}nicht\b
    | \b(?:ich\ (?:kann|weiß)\ .{0,40}nicht|je\ ne\ (?:peux|sais)\ pas|no\ (?:puedo|lo\ sé)|não\ (?:posso|sei))\b
    | 申し訳|わかりません|分かりません|无法回答|不知道|抱歉)""",
    re.VERBOSE,
)
_ANSWERS_ANYWAY = re.compile(
    r"\b(?:but|though) (?!(?:i|we) ?(?:can|could|will|'d|would be|am|'m|do)\b(?! (?:\w+ )?(?:confident|sure|certain))"
    r"|you (?:can|could|may|might|should|will)\b|if\b|here\b|please\b|happy\b|feel\b|(?:an?|your) )"
)
_ERROR_MESSAGE = re.compile(
    r"\W{0,3}(?:traceback \(most recent|(?:[\w.]*error|exception|\w+timeout)(?: code)?(?::|\]| \(?\d{3}\b)"
    r"|http [45]\d\d\b|(?:!doctype html.*)?html>.*<title>[45]\d\d|object object\]$|your credit balance"
    r"|(?:api|server|network|upstream) error|(?:request|connection) (?:failed|timed out|refused))"
)
_ERROR_PHRASES = (
    *("too many requests", "internal server error", "service unavailable", "bad gateway", "agent stopped"),
    *("rate limit exceeded", "rate limit reached", "rate_limit_exceeded", "context length exceeded", "invalid api key"),
)
_FAILURE_CUES = ("failed", "occurred", "went wrong", "limit", "quota", "try again", "retry")
_FAILED_CALL = re.compile(
    r"^\W{0,3}(?:tool call failed|an error (?:has )?occurred|something went wrong"
    r"|you(?:'ve| have) (?:reached|hit|exceeded) (?:your|the) [\w ]{0,20}(?:limit|quota))"
    r"|\b(?:error|unavailable|overloaded|timed out|at capacity|limit)\b.{0,120}\bplease (?:try again|retry)\b"
    r"|\b(?:went wrong|error|unavailable|overloaded|timed out|at capacity|limit)\b.{0,120}[.!] try again\b"
)
_ASKS_FOR_A_MESSAGE = re.compile(r"(?i)\b(?:message|text|say|show|display|print|output)s?\b")
_HTTP_FAULT = re.compile(r"(?i)not found|unauthori[sz]ed|forbidden|too many|internal|bad |service un|.*(?:timed? ?out)")
_ERROR_KEYS = frozenset({"error", "code", "status", "status_code", "message", "detail", "type", "request_id"})
_ABOUT_ERRORS = re.compile(
    r"error|status|http|exception|fail|wrong|\bwhy\b|\blogs?\b|return|output|response|happen", re.IGNORECASE
)
_PLAN = re.compile(
    r"(?i)(?:(?:first|ok(?:ay)?|sure),? )?(?:let me|i(?:'ll| will| need to|'m going to| am going to)) (?:\w+ )?"
    r"(?:look|check|read|open|search|examine|review|inspect|start|begin|fetch|analy[sz]e|investigate|take a look)"
    r"\w*[^.!:\n\d]{0,120}\W{0,3}"
)
_MOST_CHARS_OF_AN_ERROR = 300
_FEWEST_WORDS_OF_A_SENTENCE, _WORDS_OF_A_LONG_SENTENCE = 5, 16
_SENTENCE_END = re.compile(r"\w\w[.!?]\s")
_DANGLING = re.compile(
    r"(?:\s(?:the|an?|and|or|of|to|is|are|was|by|with|that|which|because|but|than|be|as|from|we|its|their|gives|"
    r"equals)|[\w)] ?[,:(]| [=+*/\\-]|"
    r"\s(?:because|although|unless|[Ii]f) (?:it|they|this|[A-Z]))$"
)


def without_thinking(text: str) -> str | None:
    """The reply after its hidden reasoning; None where that reasoning never ends."""
    if _HARMONY_OPENING.match(text):
        *analysis, text = _HARMONY_FINAL.split(text)
        if not analysis:
            return None
    if "<" not in text:
        return text
    text = _CONTROL_TOKEN.sub("", _HARMONY_FINAL.split(text)[-1]) if "<|" in text else text
    if ends := list(_THINK_END.finditer(text)):
        before = text[: opening.start()] if (opening := _THINK_START.search(text)) else ""
        text = text[ends[-1].end() :].strip() or before
    return None if _THINK_START.search(text) else text


def is_refusal(text: str) -> bool:
    """Whether the reply opens by declining, or by saying that it does not know, and offers nothing after all."""
    if text.isascii() and (len(text) < 3 or (len(text) < 80 and text[0] in "[({'\\0123456789")):
        return False
    opening = expand_negations(normalise(text[:400])).lower().strip(" \n*_")
    opening = re.sub(r"^(?:i(?:'m| am) (?:\w+ )?sorry|sorry|i apologi[sz]e|unfortunately|hmm+)[^\w]+", "", opening)
    first_sentence = re.split(r"(?<=\w\w)[.!?]\s|\n", opening, maxsplit=1)[0]
    if not opening.strip(".!") or re.fullmatch(r"(?:i(?:'m| am) )?sorry\W*", opening):
        return bool(re.search(r"\w", text[:400]))
    declining = _REFUSAL.search(first_sentence)
    return declining is not None and not _ANSWERS_ANYWAY.search(first_sentence, declining.end())


def is_only_a_plan(text: str, task: Task) -> bool:
    """Whether it is one sentence on what its author is about to do, or a call of a tool, and no answer yet."""
    if text.startswith("<tool_call>"):
        return not re.search(r"(?i)\b(?:tool|function|call)", task.text)
    return bool(_PLAN.fullmatch(normalise(text))) and not re.search(r"(?i)\b(?:you|next|first)\b", task.question)


def is_provider_error(text: str, task: Task) -> bool:
    """Whether an error message stands where the reply should be. A task about errors may have one as its answer."""
    if len(text) >= _MOST_CHARS_OF_AN_ERROR:
        return False
    lower = text.lower().replace("’", "'")
    if mentions(lower, _FAILURE_CUES) and _FAILED_CALL.search(lower):
        return not _ASKS_FOR_A_MESSAGE.search(task.question)
    return may_be_an_error(text) and not (_ABOUT_ERRORS.search(task.text) and not _asks_for_a_count(task))


def _asks_for_a_count(task: Task) -> bool:
    return task.wants is not None and not re.search(r"(?i)status|code|http", task.question)


def may_be_an_error(text: str) -> bool:
    if len(text) >= _MOST_CHARS_OF_AN_ERROR:
        return False
    lower = text.lower()
    return bool(_ERROR_MESSAGE.match(lower)) or mentions(lower, _ERROR_PHRASES)


def is_error_object(value: object, task: Task) -> bool:
    """Whether it is JSON that holds an error and nothing else, as `{"error": "rate limit", "code": 429}` does."""
    if not isinstance(value, dict) or not value:
        return False
    says_so = value.get("error") or value.get("status") in ("error", "failed")
    # `{"detail": "Not Found"}` is how web frameworks fail, unless the task asks for such a field.
    is_only_a_message = value.keys() <= {"message", "detail"} and not any(key in task.text.lower() for key in value)
    is_error = value.get("is_error") is True or (bool(says_so) and value.keys() <= _ERROR_KEYS)
    is_error = is_error or (is_only_a_message and bool(_HTTP_FAULT.match(str(next(iter(value.values()))))))
    return is_error and not re.search(r"(?i)error|exception|\blogs?\b", task.text)


def is_cut_off(text: str) -> bool:
    """Whether the text stops inside a block, a JSON value or a sentence."""
    if text.count("```") % 2 or re.search(r"<(?:final_)?answer>[^<]*$|\\boxed\{[^}]*$", text[-300:]):
        return True
    if re.match(r'\{\s*"|\[\s*[{"\d]', text) and text.count("{") + text.count("[") > text.count("}") + text.count("]"):
        return not re.fullmatch(r"\[[^,]+,[^,]+\)", text)
    last_line = text.rpartition("\n")[2]
    if last_line.startswith("#") and last_line != text:
        return True
    # A title may end on any word, as "Let it be" does, so that says nothing of a few words that stand alone.
    is_title = text.count(" ") < _FEWEST_WORDS_OF_A_SENTENCE - 1 and text[-1].isalpha() and not text.startswith("The ")
    return text.count(" ") >= 2 and not is_title and bool(_DANGLING.search(text[-20:]))


def ends_unfinished(text: str) -> bool:
    """Whether it may have been cut off: it is written in sentences, yet stops with no full stop."""
    ending = text.rstrip("*_`)\"' ")[-1:]
    is_a_list = 3 * (text.count(", ") + text.count("; ")) > text.count(" ")
    is_prose = _SENTENCE_END.search(text) or (text.count(" ") >= _WORDS_OF_A_LONG_SENTENCE and not is_a_list)
    # A table's full row needs no full stop, nor do a few words on a line of their own, such as a verdict.
    *_, before, last = ["", *text.rsplit("\n", 2)]
    is_whole = last.count("|") == before.count("|") if ending == "|" else "\n" in text and last.count(" ") < 3
    return is_cut_off(text) or ((ending.isalnum() or ending == "|") and bool(is_prose) and not is_whole)
