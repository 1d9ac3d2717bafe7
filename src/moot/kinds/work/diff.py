"""`diff`: a patch. Two are the same if they make the same edits in the same places.

Models miscount the lines of a hunk and often leave its numbers out, so a strict parser would refuse most patches.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, takewhile
from typing import NamedTuple

from moot.kinds.base import Comparer, Models, Relation
from moot.kinds.work.base import Work, WorkKind, overlap, with_pairs
from moot.kinds.work.snippets import SHELL_TAGS, blocks_of, choose, is_fenced, text_of
from moot.reading.reply import Reply
from moot.reading.task import Task

TAGS = ("diff", "patch", "udiff")
_OPENS_A_PATCH = re.compile(r"(?m)^(?:diff --git |--- \S.*\n\+\+\+ \S|@@ -\d|\*\*\* (?:Update|Add|Delete) File: )")
_HUNK = re.compile(r"@@(?: -(\d+)(?:,(\d+))? \+\d+(?:,\d+)? @@| \.\.\. @@| @@)?(.*)")
_FILE = re.compile(r"diff --git a/.* b/(.*)|\*\*\* (?:Update|Add|Delete) File: (.*)")
_CHANGES_THE_FILE = re.compile(
    r"new mode \d+|new file mode 1(?!00644)\d+|rename from .*|copy from .*"
    r"|\*\*\* Move to: .*|(?:Binary files|GIT binary) .*"
)
_SAYS_NOTHING = re.compile(
    r"(?:index|old mode|new file mode|similarity index|rename to|copy to|diff|\*\*\* \w+ Patch)\b"
)
_SENTENCE = re.compile(r"(?:\*\*|##+ )?[A-Z][a-z']* [a-z`].*[.:!]\**|\*\*\w.*")
_TOKEN = re.compile(r"\w+|[^\w\s]")
_LINES_OF_CONTEXT = 3
_SHARE_OF_WORDS = 0.2


class Edit(NamedTuple):
    """A run of changed lines, and where it lies."""

    removed: tuple[str, ...]
    added: tuple[str, ...]
    above: tuple[str, ...] = ()
    """The unchanged lines, the nearest first."""
    below: tuple[str, ...] = ()
    line: int = 0
    """In the old file; 0 if the hunk does not say."""
    heading: str = ""


_DELETED = Edit(("the file",), (), line=1)
Patch = tuple[tuple[str, tuple[Edit, ...]], ...]
"""Each file's path, empty if the patch names none, and its edits."""


class Diff(WorkKind):
    """Headers, the amount of context and the numbers of hunks do not count."""

    name = "diff"
    noun = "patch"
    file_suffix = ".diff"
    harmless_tags = (*TAGS, *SHELL_TAGS)

    def is_plain_in(self, reply: Reply, task: Task) -> bool:
        text = text_of(reply)
        return "```diff" in text or (("@@" in text or "*** " in text) and bool(_OPENS_A_PATCH.search(text)))

    def find(self, reply: Reply, task: Task) -> Work | None:
        blocks = [block for block in blocks_of(reply) if block.tag in TAGS or _OPENS_A_PATCH.search(block.text)]
        kept, other_way = choose(blocks, task)
        edits: dict[str, list[Edit]] = defaultdict(list)
        texts = []
        for block in kept:
            opening = _OPENS_A_PATCH.search(block.text)
            lines = block.text[opening.start() if opening and block.tag not in TAGS else 0 :].split("\n")
            named = re.findall(r"`([\w./-]+\.\w+)`", block.lead_in) if len(kept) > 1 else []
            lines = lines if is_fenced(reply) and block.tag else _without_closing_words(lines)
            end = _read_into(edits, lines, named[-1] if named else "")
            texts.append("\n".join(lines[:end]).rstrip("\n") + "\n")
        if not (patch := tuple((path, tuple(found)) for path, found in sorted(edits.items()) if found)):
            return None
        is_closed = all(block.is_closed for block in kept)
        return Work("".join(texts), patch, _lines_touched(patch), None, other_way, is_closed)

    def compare(self, one: Work, other: Work) -> Relation:
        if _changes(one.key) != _changes(other.key):
            return Relation.CONFLICT
        for (path, edits), (other_path, other_edits) in zip(one.key, other.key, strict=True):
            if (path and other_path and path != other_path) or not all(map(_in_one_place, edits, other_edits)):
                return Relation.CONFLICT
        return Relation.SAME

    def comparer(self, values: Sequence[Work], task: Task, models: Models) -> Comparer[Work]:
        return Comparer(self.compare, handles=lambda work: [_changes(work.key)])

    def similarity(self, one: Work, other: Work) -> float:
        by_words = overlap(_words_added(one.key), _words_added(other.key))
        return (1 - _SHARE_OF_WORDS) * super().similarity(one, other) + _SHARE_OF_WORDS * by_words

    def vagueness(self, work: Work) -> int:
        """A patch that names its files and lines can be applied."""
        return sum((not path) + (not edits[0].line) for path, edits in work.key)


def _without_closing_words(lines: Sequence[str]) -> list[str]:
    """A sentence on a paragraph of its own, after the last hunk has begun, ends a patch that has no fence."""
    last_hunk = max((at for at, line in enumerate(lines) if line.startswith("@@")), default=0)
    after = range(last_hunk + 2, len(lines))
    end = next((at for at in after if not lines[at - 1] and _SENTENCE.fullmatch(lines[at])), None)
    return list(lines[:end])


def _read_into(edits: dict[str, list[Edit]], lines: Sequence[str], path: str) -> int:
    """Add the lines' edits to `edits`. Gives the number of lines up to the patch's last, since prose may follow."""
    hunk: list[str] = []
    line, heading, end, is_skipped = 0, "", 0, False
    for at, text in enumerate(each.rstrip("\r") for each in lines):
        names_files = text.startswith("--- ") and lines[at + 1 : at + 2] and lines[at + 1].startswith("+++ ")
        if is_skipped:
            is_skipped, end = False, at + 1
            continue
        if not names_files and text[:1] in ("", " ", "+", "-", "\\"):
            hunk += [] if text.startswith("\\") else [text or " "]
            end = at + 1 if text.strip() else end
            continue
        is_header = names_files or any(each.match(text) for each in (_HUNK, _FILE, _CHANGES_THE_FILE, _SAYS_NOTHING))
        if not is_header and not text.startswith("deleted file"):
            hunk.append(f" {text}")  # Context that has lost its space, or prose.
            continue
        edits[path] += _edits_in(hunk, line, heading)
        hunk, line, heading, end = [], 0, "", at + 1
        if names_files:
            old, new = (_path_in(each) for each in (text, lines[at + 1]))
            path, is_skipped = old if new == "/dev/null" else new, True
            edits[path] += [_DELETED] if new == "/dev/null" and _DELETED not in edits[path] else []
        elif numbers := _HUNK.match(text):
            line = int(numbers[1][:9]) + (numbers[2] == "0") if numbers[1] else 0
            heading = numbers[3].strip()
        elif file := _FILE.match(text):
            path = (file[1] or file[2]).strip()
            edits[path] += [_DELETED] if text.startswith("*** Delete") else []
        elif text.startswith("deleted file"):
            edits[path].append(_DELETED)
        elif _CHANGES_THE_FILE.match(text):
            # What a binary patch holds is told only by its index, on the line before.
            edits[path].append(Edit((), (lines[at - 1] if "inary" in text[:10] else "", text), line=1))
    edits[path] += _edits_in(hunk, line, heading)
    return end


def _path_in(header: str) -> str:
    return re.sub(r"^(?:[ab]|\.)/", "", header[4:].partition("\t")[0].strip())


def _edits_in(hunk: Sequence[str], line: int, heading: str) -> Iterator[Edit]:
    old = [text[1:].rstrip() for text in hunk if text[0] != "+"]
    while old and not old[-1] and hunk[-1] == " ":
        old, hunk = old[:-1], hunk[:-1]
    at = 0
    for is_context, run in groupby(hunk, key=lambda text: text[0] == " "):
        texts = list(run)
        removed, added = ([text[1:].rstrip() for text in texts if text[0] == sign] for sign in "-+")
        start, at = at, at + (len(texts) if is_context else len(removed))
        # A line that is removed and added again is context.
        alike = _common_start(removed, added)
        removed, added, start = removed[alike:], added[alike:], start + alike
        if alike := _common_start(removed[::-1], added[::-1]):
            removed, added = removed[:-alike], added[:-alike]
        # New lines beside equal old ones can be written in several places. The highest stands for all.
        while added and not removed and start and old[start - 1] == added[-1]:
            added, start = [added[-1], *added[:-1]], start - 1
        if removed or added:
            above, end = old[max(start - _LINES_OF_CONTEXT, 0) : start][::-1], start + len(removed)
            below = old[end : end + _LINES_OF_CONTEXT]
            yield Edit(tuple(removed), tuple(added), tuple(above), tuple(below), line and line + start, heading)


def _common_start(one: Sequence[str], other: Sequence[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def _changes(patch: Patch) -> Hashable:
    return tuple(tuple((edit.removed, edit.added) for edit in edits) for _, edits in patch)


def _in_one_place(one: Edit, other: Edit) -> bool:
    """By the lines around them; where those tell nothing, by their numbers."""
    shared = [*zip(one.above, other.above, strict=False), *zip(one.below, other.below, strict=False)]
    if any(mine.strip() != theirs.strip() for mine, theirs in shared):
        return False
    if one.line and one.line == other.line:
        return True
    if one.heading and other.heading and one.heading != other.heading:
        return False
    tells = any(character.isalnum() for mine, _ in shared for character in mine)
    return tells or (not (one.line and other.line) and bool(one.removed))


def _lines_touched(patch: Patch) -> frozenset[Hashable]:
    """Where it edits, and what it puts there."""
    edits = [(path, edit) for path, found in patch for edit in found]
    places = {(path, text.strip()) for path, edit in edits for text in (*edit.above, *edit.removed, *edit.below)}
    changes = {
        (sign, text.strip())
        for _, edit in edits
        for sign, texts in (("-", edit.removed), ("+", edit.added))
        for text in texts
    }
    return frozenset(line for line in places | changes if line[1])


@lru_cache(maxsize=64)
def _words_added(patch: Patch) -> frozenset[Hashable]:
    return with_pairs(_TOKEN.findall(" ".join(text for _, edits in patch for edit in edits for text in edit.added)))
