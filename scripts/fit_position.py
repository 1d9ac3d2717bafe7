"""Fit `moot/reading/position.json`, which tells the sentence that states a reply's answer.

    python -m scripts.fit_position training [FOLDER]

`training` holds invented, model-labelled panels, in which each reply's `key` is the words of its answer. FOLDER holds
public panels; of those in free text, a right reply's answer is the first sentence that holds `truth.reference`.
"""

import json
import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from pathlib import Path

from benchmarks.data import all_rows_in, has_extractor, rows_of
from moot.reading.no_vote import ends_unfinished, without_thinking
from moot.reading.position import features_of
from moot.reading.sentences import Sentence, sentences_in
from moot.reading.task import Task
from moot.text.markdown import parse_blocks
from moot.text.words import words_of
from scripts.conditional_logit import Example, common_features, fit, folds, picks_rightly, save

OUTPUT = Path(__file__).parents[1] / "src/moot/reading/position.json"
PUBLIC_WEIGHT = 0.2
"""Public replies are many and alike, and would otherwise drown the rest."""
INVENTED_WEIGHT, VARIANT_WEIGHT, FRAMED_WEIGHT, TERSE_WEIGHT = 1.0, 0.8, 0.6, 0.4
"""An example's weight also tells its source, so no two may be equal."""


def invented(folder: Path) -> Iterator[Example]:
    for panel in rows_of(folder / "panels.jsonl"):
        for answer in panel["answers"]:
            if "|" not in answer["output"] or panel["type"] not in ("set", "ranking"):  # A table has no sentences.
                yield from example(panel, answer["output"], answer["key"], INVENTED_WEIGHT)


def framed(folder: Path) -> Iterator[Example]:
    """One-sentence answers between a heading, a lead-in and a closing line, each of which says nothing."""
    frames, draw = json.loads((folder / "frames.json").read_bytes()), random.Random(0)

    def perhaps(part: str) -> str:
        return draw.choice(frames[part]) if draw.random() < 0.7 else ""

    for row in rows_of(folder / "positions.jsonl"):
        for answer in (draw.choice(group) for group in row["groups"][:2]):
            heading, lead_in, closing = map(perhaps, ("headings", "lead_ins", "closings"))
            written = f"**{answer}**" if draw.random() < 0.25 else answer
            body = draw.choice((" ", "\n\n")).join(filter(None, (lead_in, written, closing)))
            sentences = sentences_in(parse_blocks(f"## {heading}\n\n{body}" if heading else body))
            if len(sentences) > 1 and (right := holding(answer, sentences)) is not None:
                yield Example(row["task"], features_of(sentences, Task(row["task"]), False), [right], FRAMED_WEIGHT)


def terse(folder: Path) -> Iterator[Example]:
    """A bare answer, as a sentence or as a title, followed by what a longer reply went on to say after its own."""
    for panel in rows_of(folder / "panels.jsonl"):
        answers, task = [each for each in panel["answers"] if each["key"]], Task(panel["task"])
        for short, long in permutations(answers, 2):
            bare = short["output"].strip("*. ")
            if short["group"] != long["group"] or len(bare.split()) > 7 or "\n" in bare:
                continue
            sentences = sentences_in(parse_blocks(long["output"]))
            later = [
                each.text
                for each in sentences[(holding(long["key"], sentences) or 0) + 1 :]
                if each.place == "paragraph"
            ]
            for opening in (f"{bare}. ", f"## {bare}\n\n") if later else ():
                made = sentences_in(parse_blocks(opening + " ".join(later[:3])))
                if made and made[0].words == words_of(bare):
                    yield Example(panel["task"], features_of(made, task, False), [0], TERSE_WEIGHT)


def public(folder: Path) -> Iterator[Example]:
    for panel in all_rows_in(folder):
        truth = panel["truth"]
        for answer, is_right in zip(panel["answers"], truth["correct"], strict=True):
            if is_right and not has_extractor(panel) and answer["output"].count(" ") > 20:
                yield from example(panel, answer["output"], truth["reference"][0], PUBLIC_WEIGHT)


def example(panel: dict, output: str, key: str | None, weight: float) -> Iterator[Example]:
    text = (without_thinking(output) or "").strip()
    sentences = sentences_in(parse_blocks(text))
    right = len(sentences) if key is None else holding(key, sentences)
    if not sentences or right is None:
        return
    task = Task(panel["task"], panel.get("options") or ())
    yield Example(panel["task"], features_of(sentences, task, ends_unfinished(text)), [right], weight)
    if weight == INVENTED_WEIGHT and right < len(sentences) - 1 and sentences[right].place == "paragraph":
        for variant in answer_first(sentences[right:]):
            yield Example(panel["task"], features_of(variant, task, False), [0], VARIANT_WEIGHT)


def answer_first(sentences: list[Sentence]) -> Iterator[list[Sentence]]:
    """The invented replies bury their answers on purpose, and most real ones do not. These open with it."""
    yield sentences
    yield [replace(each, bold=(), heading="", opens_section=False, block=0) for each in sentences[:3]]


def holding(key: str, sentences: list[Sentence]) -> int | None:
    """The first sentence that holds the key. Where the key is bold, so must the sentence be."""
    words = f" {' '.join(words_of(key))} "
    found = [at for at, sentence in enumerate(sentences) if words in f" {' '.join(sentence.words)} "]
    return min(
        found,
        key=lambda at: key.strip("*`. ") not in sentences[at].quote or ("**" in key and not sentences[at].bold),
        default=None,
    )


def fit_on_own_words(examples: list[Example]) -> dict[str, float]:
    """The public replies add no words to the features."""
    own = (each for each in examples if each.weight in (INVENTED_WEIGHT, FRAMED_WEIGHT))
    return fit(examples, common_features(own))


def report_held_out(examples: list[Example]) -> None:
    hits: dict[str, list[bool]] = {"invented": [], "no answer": [], "public": []}
    for rest, held_out in folds(examples):
        weights = fit_on_own_words(rest)
        for each in held_out:
            if each.weight not in (INVENTED_WEIGHT, PUBLIC_WEIGHT) or len(each.rows) <= 2:
                continue
            if each.weight == PUBLIC_WEIGHT:
                sort = "public"
            else:
                sort = "no answer" if each.right == [len(each.rows) - 1] else "invented"
            hits[sort].append(picks_rightly(weights, each))
    for sort, outcomes in hits.items():
        print(f"{sort}: {sum(outcomes)} of {len(outcomes)} held-out replies of several sentences")


if __name__ == "__main__":
    found = [each for make in (invented, framed, terse) for each in make(Path(sys.argv[1]))]
    found += public(Path(sys.argv[2])) if sys.argv[2:] else ()
    report_held_out(found)
    save(fit_on_own_words(found), OUTPUT)
