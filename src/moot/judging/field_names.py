"""Say in words what a field of a JSON value is about."""

import re
from itertools import chain

from moot.reading.literals import value_at
from moot.text.words import unhumped

_NAMING_KEYS = ("name", "title", "description", "item", "product", "label", "sku", "id")


def label_path(path: str, record: object) -> str | None:
    """For a field of a list's item, the path of the field that names the item."""
    parent = path.rpartition(".")[0]
    try:
        item = value_at(record, parent) if parent.rpartition(".")[2].isdigit() else None
    except LookupError:
        return None
    keys = (key for key in _NAMING_KEYS if isinstance(item, dict) and isinstance(item.get(key), str | int))
    # With no usual key, an item that opens with a short text is named by that, as a table's row is.
    opening = list(item.items())[:1] if isinstance(item, dict) and len(item) > 1 else []
    first = (key for key, value in opening if isinstance(value, str) and value[:1].isalpha() and len(value) <= 40)
    return next((f"{parent}.{key}" for key in chain(keys, first)), None)


def name_of_record(record: object) -> str | None:
    names = (record.get(key) for key in _NAMING_KEYS) if isinstance(record, dict) else ()
    return next((name for name in names if isinstance(name, str)), None)


def spoken_path(path: str, record: object) -> str:
    """`order.shipTo` as "order ship To"; `lines.0.price` as "price of Widget", where the line has that name."""
    label = label_path(path, record)
    if label is None or label == path:
        return _words(path)
    name = str(value_at(record, label))[:80]
    listed = _words(label.rpartition(".")[0]).removesuffix("s") + " " if name.isdigit() else ""
    return f"{_words(path.rpartition('.')[2])} of {listed}{name}"


def _words(path: str) -> str:
    return " ".join(re.sub(r"(?:^|[_.])\d+\b|[_.]", " ", unhumped(path[-200:])).split())
