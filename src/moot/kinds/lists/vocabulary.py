"""The items that a panel speaks of, so that each reply can be read in the light of the task and of the others."""

import re
from collections.abc import Iterable
from functools import lru_cache

from moot.kinds.choice.reading import named_option
from moot.kinds.prose.statement import Statement
from moot.kinds.values.literal import typed_value
from moot.reading.task import Task
from moot.text.words import singular

_NO_TASK = Task()
_ARTICLES = ("the", "a", "an", "your", "my", "our")
_MOST_ITEMS_SOUGHT = 200


@lru_cache(maxsize=65_536)
def item_key(name: str) -> str:
    """One spelling for an item: no letter case, articles, plurals or asides; a figure by its value."""
    name = re.sub(r" \([^()]*\)$", "", name.strip(" .\"'`"))
    if name.isascii() and name.isdigit() and not name.startswith("0"):
        return name
    if any(map(str.isdigit, name)) and (value := typed_value(name, _NO_TASK)) and value.kind != "identifier":
        noun = "" if value.noun.endswith("=") else singular(value.noun)
        return f"{value.qualifier}{value.key} {value.unit or noun}".strip()
    words = _words(name)
    return " ".join(word for at, word in enumerate(words) if word not in _ARTICLES or at == len(words) - 1) or name


def _words(text: str) -> list[str]:
    return list(map(singular, re.findall(r"[^\W_]+(?:\.\d+)*[+#]*|[<>=%@/^]", text.casefold())))


class Vocabulary:
    """The task's own candidates, and the items that `others` list."""

    def __init__(self, task: Task, others: Iterable[str] = ()) -> None:
        self.task = task
        self._candidates = [(key := item_key(name), frozenset(key.split())) for name in task.candidates]
        self._others = {self.key(name): name for name in sorted(others)}

    def key(self, name: str) -> str:
        """A name that is part of just one of the task's candidates stands for it: "North" for "North $410k"."""
        if self.task.options and (option := named_option(name, self.task)):
            return option.value
        own = item_key(name)
        fitting = [key for key, words in self._candidates if words.issuperset(own.split())]
        return fitting[0] if len(fitting) == 1 and own not in self.task.language.function_words else own

    def has(self, name: str) -> bool:
        key = self.key(name)
        is_option = any(key == option.value for option in self.task.options)
        return is_option or key in self._others or any(key == candidate for candidate, _ in self._candidates)

    def mentioned_in(self, sentence: str) -> list[str]:
        """The known items that a sentence names and does not deny, in its order."""
        names = {item_key(name): name for name in (*self.task.candidates, *self._others.values())}
        if not names:
            return []
        words = [word for word in _words(sentence) if word not in _ARTICLES]
        denied = Statement(sentence, self.task).denied
        found: dict[int, str] = {}
        taken: set[int] = set()
        for key in sorted(names, key=lambda key: (-len(key), key))[:_MOST_ITEMS_SOUGHT]:
            sought = key.split()
            spans = (range(at, at + len(sought)) for at in range(len(words)) if words[at : at + len(sought)] == sought)
            if span := next((span for span in spans if taken.isdisjoint(span)), None):
                taken.update(span)
                if denied.isdisjoint(self.task.content_of(key)):
                    found[span.start] = names[key]
        return list({self.key(found[at]): found[at] for at in sorted(found)}.values())
