"""Users' files in: JSON, JSON Lines and tables, as a stream of items that each stand or fall alone."""

from moot.files.item import Item
from moot.files.panels import read_panels
from moot.files.reader import read_items
from moot.files.text import Source, open_source

__all__ = ["Item", "Source", "open_source", "read_items", "read_panels"]
