"""What the words of a heading say, where it is none of moot's own names: `y_true`, `Actual Output`, `Time (s)`."""

import re
from collections.abc import Mapping
from typing import Literal

from moot.tally.model_names import has_a_known_maker
from moot.text.words import unhumped, word_set

Meaning = Literal["id", "side", "expected", "possible label", "output", "model"]

SUMMARY_WORDS = word_set("mean avg average median total totals sum std overall")
_SIDES = word_set(
    """note notes remark remarks comment comments reason reasons reasoning rationale explanation justification why
    context contexts confidence conf probability prob latency duration elapsed runtime time seconds secs ms tokens
    temperature seed timestamp tstamp ts created updated status error correct cost"""
)
_UNITS = word_set("s sec min usd eur pct")
_ESTIMATES = word_set("predicted estimated")
_OUTPUTS = word_set("answer output response reply completion prediction pred generation hypothesis guess vote verdict")
_VALUES = word_set("answer output response label class value y ground key")
_RIGHT = word_set("gold golden truth true expected reference ref gt")
_RIGHT_IF_FIRST = word_set("correct right ideal")
_POSSIBLY_RIGHT = word_set("true target actual correct solution final")
_MODELS = word_set("model llm system generator provider")
_PEOPLE = word_set("agent voter judge rater worker annotator reviewer")
_TASKS = word_set("task question prompt query problem item instance example")
_REPEATS = word_set("sample run trial attempt epoch seed")
_ITEM_TRAITS = word_set("category subject topic domain difficulty level type split dataset language round")
_TALLIES = SUMMARY_WORDS | word_set("majority consensus agree agreement n num count")
_ROLES = _OUTPUTS | _MODELS | _PEOPLE | _REPEATS | {"label"}

_ID = re.compile(r"(?i:(?:.*[\W_])?(?:id|idx|index|uuid))|.*[a-z]I[dD]|.*[A-Z]Id", re.DOTALL)
_WORD = re.compile(r"[^\W_]+")
_LETTERS = re.compile(r"[^\W\d_]+")


def heading_words(heading: str) -> list[str]:
    return _WORD.findall(unhumped(heading).casefold())


def meaning_of(heading: str) -> Meaning | None:
    """A `side` is recorded beside an answer, as `latency_ms` is. A `possible label`, such as `key`, may be anything."""
    if is_headed_as_an_id(heading):
        return "id"
    if not (words := heading_words(heading)):
        return None
    noun = words[-2] if len(words) > 1 and words[-1] in _UNITS else words[-1]
    if noun in _SIDES and words[0] not in _ESTIMATES:
        return "side"
    qualifiers = set(words) - _VALUES
    if " ".join(words) in ("key", "answer key", "label", "ref"):
        return "possible label"
    # `correct_answer` is the right answer, and `answer_correct` a mark.
    if qualifiers and (qualifiers <= _RIGHT or (len(words) > 1 and qualifiers == _RIGHT_IF_FIRST & {words[0]})):
        return "expected"
    if qualifiers and qualifiers <= _POSSIBLY_RIGHT:
        return "output" if words[0] in ("actual", "final") and noun in _OUTPUTS else "possible label"
    if words[0] in _OUTPUTS or noun in _OUTPUTS:
        return "output"
    return "model" if noun in _MODELS else None


def is_headed_as_an_id(heading: str) -> bool:
    return bool(_ID.fullmatch(heading))


def is_side_heading(heading: str) -> bool:
    return meaning_of(heading) == "side"


def may_head_a_label(heading: str) -> bool:
    """Whether any word of the heading could mark the right answer, as in `true_colour`."""
    words = heading_words(heading)
    if meaning_of(heading) in ("expected", "possible label"):
        return True
    return bool(words) and (words[0] in _POSSIBLY_RIGHT or not _RIGHT.isdisjoint(words))


def is_no_agent(heading: str) -> bool:
    """Whether a heading describes the item or its tally. Every word must: a model may be called "oak-reasoning"."""
    words = set(heading_words(heading))
    telling = words & (_SIDES | _ITEM_TRAITS | _TALLIES)
    # Agents may be lettered from a to z.
    return bool(telling) and words != {"n"} and words - telling <= _UNITS | _TASKS | {"vote", "votes"}


def names_the_task(heading: str) -> bool:
    """As `problem_id` does. A `sample_id` may name an item or one of its answers."""
    return is_headed_as_an_id(heading) and not _TASKS.isdisjoint(heading_words(heading))


def counts_repeats(heading: str) -> bool:
    """As `trial` and `sample_idx` do."""
    words = heading_words(heading)
    return bool(words) and words[0] in _REPEATS and (len(words) == 1 or is_headed_as_an_id(heading))


def is_plural_of_output(heading: str) -> bool:
    last = "".join(heading_words(heading)[-1:])
    return last.endswith("s") and re.sub("ies$", "y", last).removesuffix("s") in _OUTPUTS


def family_of_agents(headings: Mapping[int, str], *, by_any_affix: bool = True) -> list[int]:
    """The columns whose headings mark them as agents together. There are none if no two do.

    They share a first or last word that names a role (`pred_a`, `rater2`), or else are models' names. With
    `by_any_affix`, three that share any first or last word count among the models.
    """
    sharing: dict[str, set[int]] = {}
    for at, heading in headings.items():
        words = _LETTERS.findall(" ".join(heading_words(heading)))
        # `pred_confidence` and `rater_count` are no kin of `pred_a` and `rater_1`.
        if may_head_a_label(heading) or is_side_heading(heading) or not _TALLIES.isdisjoint(set(words) - {"n"}):
            continue
        for affix in words[:1] + words[-1:]:
            sharing.setdefault(affix, set()).add(at)
    by_role = {at for affix, members in sharing.items() if affix in _ROLES and len(members) > 1 for at in members}
    if by_role:
        return sorted(by_role)
    models = {at for at, heading in headings.items() if has_a_known_maker(heading) or meaning_of(heading) == "model"}
    if by_any_affix:
        models.update(at for members in sharing.values() if len(members) > 2 for at in members)
    return sorted(models) if len(models) > 1 else []
