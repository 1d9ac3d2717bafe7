"""Arguments that several commands share, so that they read and behave alike."""

from typing import Annotated

from cyclopts import Group, Parameter

INPUT = Group("Input", sort_key=1)
OUTPUT = Group("Output", sort_key=3)

File = Annotated[
    str | None,
    Parameter(help="JSON, JSON Lines, CSV or TSV. Standard input when it is - or left out."),
]
Encoding = Annotated[str, Parameter(group=INPUT, metavar="NAME", help="Of a file with no byte-order mark.")]
Json = Annotated[bool, Parameter(group=OUTPUT, show_default=False, help="Write only JSON, one line an item.")]
Details = Annotated[bool, Parameter(group=OUTPUT, show_default=False, help="Draw every item, however many there are.")]
