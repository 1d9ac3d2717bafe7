"""What takes an approval back: a condition, a demand, or a "but"."""

import re
from typing import Any

from moot.reading.literals import leaves
from moot.text.words import expand_negations, plain, sentences_of

_LET_THROUGH = r"(?:merg|ship|releas|deploy|land|approv)"
_CONDITION = re.compile(
    r"""\b(?:once|(?<!even\ )if|provided|providing|pending|subject\ to|as\ long\ as|so\ long\ as|assuming|unless
    |conditional(?:ly)?|contingent|on\ (?:the\ )?condition|as\ soon\ as|only\ after
    |(?<!happy\ )with\ (?!no\ )(?:\w+\ )?(?:fixed|changes|revisions|conditions)
    |(?:after|when)\ (?:you|they|(?:fix|address|resolv)\w+|[^,;]{0,60}\b(?:is|are|been|gets?|has)\ \w+(?:ed|ne|un))
    |(?:fix|address|resolve)\b[^;]{0,80}\b(?:first|and\ (?:then|i)|then))\b""",
    re.VERBOSE,
)
_DEMAND = re.compile(
    rf"""\b(?:must|needs?\ to|ha(?:s|ve)\ to|should|please|make\ sure|be\ sure)\ [^.;]{{0,80}}\b
        (?:(?:before|prior\ to)\ (?:\w+\ ){{0,3}}{_LET_THROUGH}|first\W*$)
    | ^(?:but\ |however,?\ )?(?:fix|address)\ [^.;]{{0,80}}\b(?:first|before)\b
    | ^(?:conditions?|blockers?|blocking\ issues?|required\ changes):
    | \bthen\ i\ (?:can|will|could)\ approve""",
    re.VERBOSE,
)
_WITHDRAWAL = re.compile(rf"\b(?:(?:do|should|must|can) not (?:be )?{_LET_THROUGH}|hold off|i disagree|needs work)")
_NONE = re.compile(r"\W*(?:none|nothing|n/a|no\b|0\b)")
_TURN = re.compile(r"^(?:but|however|edit|update|wait|actually)\b")
_SMALL = re.compile(
    r"\b(?:nits?|minor|consider|optional|non-?blocking|not (?:a )?block\w+|follow-?up|later|cosmetic|up to you)\b"
)
_BLOCKING_KEY = re.compile(r"(?i)(?<!non_)(?<!non)block|must_?fix|critical|required_changes|conditions")
_QUOTED = re.compile(r'```.*?```|^[ \t]*>[^\n]*|"[^"\n]{0,80}:[^"\n]{1,80}"', re.DOTALL | re.MULTILINE)


def is_conditional(sentence: str) -> bool:
    return bool(_CONDITION.search(sentence.lower()))


def is_small(objection: str) -> bool:
    return bool(_SMALL.search(objection))


def own_words(text: str) -> str:
    """The reply without code and quotations, whose verdicts are someone else's; unless it is nothing else."""
    own = _QUOTED.sub(" ", text)
    return own if re.search(r"\w", own) and not re.search(r'"(?i:answer)"\s*:', text) else text


def takes_it_back(text: str) -> bool:
    """Whether a reply that approves also asks for something first, says not to go on, or ends on an objection."""
    sentences = [sentence.lower() for sentence in sentences_of(expand_negations(plain(text)))]
    for sentence, following in zip(sentences, [*sentences[1:], ""], strict=False):
        if demand := _DEMAND.search(sentence):
            waived = re.search(r"\b(?:no|not|nothing|none)\b", sentence[: demand.end()])
            if not (
                waived or _NONE.match(sentence.partition(":")[2] or (following if sentence.endswith(":") else "?"))
            ):
                return True
        if _WITHDRAWAL.search(sentence):
            return True
    verdict = max(
        (at for at, sentence in enumerate(sentences) if re.search(r"approv|verdict|result|decision|lgtm", sentence)),
        default=len(sentences),
    )
    return any(_TURN.match(sentence) and not is_small(sentence) for sentence in sentences[verdict + 1 :])


def lists_blockers(record: Any) -> bool:
    """Whether a JSON review has a field such as `blocking_issues` filled in, or `approved: false`."""
    return any(
        (value is False and path.lower() == "approved")
        or (value and _BLOCKING_KEY.search(path) and not _NONE.match(str(value).lower()))
        for path, value in leaves(record)
    )
