"""Fit `moot/reading/position.json`, which tells the sentence that states a reply's answer.

    python -m scripts.fit_position training [FOLDER]

`training` holds invented, model-labelled panels, in which each reply's `key` is the words of its answer. FOLDER holds
public panels; of those in free text, a right reply's answer is the first sentence that holds `truth.reference`.
"""

import json
import random
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from benchmarks.data import all_rows_in, has_extractor, rows_of
from moot.reading.no_vote import ends_unfinished, without_thinking
from moot.reading.position import WORD, features_of
from moot.reading.sentences import Sentence, sentences_in
from moot.reading.task import Task
from moot.text.markdown import parse_blocks
from moot.text.words import words_of

OUTPUT = Path(__file__).parents[1] / "src/moot/reading/position.json"
FEWEST_TASKS_FOR_A_WORD = 8
RIDGE, WORD_RIDGE = 1.0, 2.0
PUBLIC_WEIGHT = 0.2
"""Public replies are many and alike, and would otherwise drown the rest."""
INVENTED_WEIGHT, VARIANT_WEIGHT, FRAMED_WEIGHT, TERSE_WEIGHT = 1.0, 0.8, 0.6, 0.4
"""An example's weight also tells its source, so no two may be equal."""
FOLDS = 5


class Example(NamedTuple):
    task: str
    rows: list[set[str]]
    """The features of each sentence, and last those of there being no answer."""
    right: int
    weight: float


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
                yield Example(row["task"], features_of(sentences, Task(row["task"]), False), right, FRAMED_WEIGHT)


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
                    yield Example(panel["task"], features_of(made, task, False), 0, TERSE_WEIGHT)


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
    yield Example(panel["task"], features_of(sentences, task, ends_unfinished(text)), right, weight)
    if weight == INVENTED_WEIGHT and right < len(sentences) - 1 and sentences[right].place == "paragraph":
        for variant in answer_first(sentences[right:]):
            yield Example(panel["task"], features_of(variant, task, False), 0, VARIANT_WEIGHT)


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


def fit(examples: list[Example]) -> dict[str, float]:
    """Words count only where the invented panels use them in many tasks, so that none of a single topic has weight."""
    own = (each for each in examples if each.weight in (INVENTED_WEIGHT, FRAMED_WEIGHT))
    uses = {(each.task, name) for each in own for row in each.rows for name in row}
    tasks = Counter(name for _, name in uses)
    names = sorted(
        name for name, count in tasks.items() if count >= FEWEST_TASKS_FOR_A_WORD or not name.startswith(WORD)
    )
    column = {name: at for at, name in enumerate(names)}
    rows = [row for each in examples for row in each.rows]
    cells = [(at, column[name]) for at, row in enumerate(rows) for name in row if name in column]
    table = csr_matrix((np.ones(len(cells)), tuple(zip(*cells, strict=True))), shape=(len(rows), len(names)))
    sizes = np.array([len(each.rows) for each in examples])
    starts = np.cumsum(sizes) - sizes
    rights, weights = starts + [each.right for each in examples], np.array([each.weight for each in examples])
    ridge = np.array([WORD_RIDGE if name.startswith(WORD) else RIDGE for name in names])

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        scores = table @ coefficients
        totals = np.logaddexp.reduceat(scores, starts)
        excess = np.exp(scores - np.repeat(totals, sizes)) * np.repeat(weights, sizes)
        excess[rights] -= weights
        value = weights @ (totals - scores[rights]) + ridge @ coefficients**2 / 2
        return value, table.T @ excess + ridge * coefficients

    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return {name: round(float(value), 2) for name, value in zip(names, found, strict=True) if abs(value) >= 0.03}


def report_held_out(examples: list[Example]) -> None:
    fold_of = {task: at % FOLDS for at, task in enumerate(sorted({each.task for each in examples}))}
    hits: dict[str, list[bool]] = {"invented": [], "no answer": [], "public": []}
    for fold in range(FOLDS):
        weights = fit([each for each in examples if fold_of[each.task] != fold])
        whole = (each for each in examples if each.weight in (INVENTED_WEIGHT, PUBLIC_WEIGHT) and len(each.rows) > 2)
        for each in (each for each in whole if fold_of[each.task] == fold):
            best = np.argmax([sum(weights.get(name, 0) for name in row) for row in each.rows])
            if each.weight == PUBLIC_WEIGHT:
                sort = "public"
            else:
                sort = "no answer" if each.right == len(each.rows) - 1 else "invented"
            hits[sort].append(best == each.right)
    for sort, outcomes in hits.items():
        print(f"{sort}: {sum(outcomes)} of {len(outcomes)} held-out replies of several sentences")


if __name__ == "__main__":
    found = [each for make in (invented, framed, terse) for each in make(Path(sys.argv[1]))]
    found += public(Path(sys.argv[2])) if sys.argv[2:] else ()
    report_held_out(found)
    OUTPUT.write_text(json.dumps(fit(found), indent=0, ensure_ascii=False) + "\n", encoding="utf-8")
