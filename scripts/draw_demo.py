"""Draw the README's picture from what `moot demo` prints. It needs Chromium.

python -m scripts.draw_demo docs/demo.png
"""

import io
import os
import shutil
import subprocess
import sys

from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.terminal_theme import SVG_EXPORT_THEME
from rich.text import Text

COLUMNS = 78
SHOWN = (0, 2, 1, 3)
STYLE = """body { margin: 0; padding: 12px; background: #292929; color: #ddd; display: grid; width: max-content;
height: max-content; align-content: start; grid-template-columns: auto auto;
gap: 6px 12px } pre { margin: 0; font: 13px/15px "DejaVu Sans Mono", monospace }"""


def as_html(lines: list[str]) -> str:
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(Text.from_ansi("\n".join(lines)))
    return console.export_html(theme=SVG_EXPORT_THEME, inline_styles=True, code_format="<pre>{code}</pre>")


if __name__ == "__main__":
    terminal = os.environ | {"FORCE_COLOR": "1", "TERM": "xterm-256color", "COLUMNS": str(COLUMNS)}
    printed = subprocess.check_output([sys.executable, "-m", "moot", "demo"], env=terminal, text=True).splitlines()
    starts, ends = ([at for at, line in enumerate(printed) if corner in line] for corner in "╭╰")
    cards = [as_html(printed[starts[number] : ends[number] + 1]) for number in SHOWN]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content(f"<!doctype html><style>{STYLE}</style>{''.join(cards)}")
        page.locator("body").screenshot(path=sys.argv[1])
