"""Figures and progress as a notebook shows them."""

import sys
from collections.abc import Iterable, Sequence
from html import escape

from rich.console import Console


def progress_console() -> Console:
    """Only a terminal gets a moving bar. A notebook's would need widgets, so it gets lines."""
    return Console(stderr=True, force_jupyter=False, force_terminal=sys.stderr.isatty())


def as_html(tables: Iterable[Sequence[Sequence[str]]], notes: Iterable[str] = ()) -> str:
    """Return these tables, whose first rows are their heads, and a paragraph for each note."""

    def row(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    rows = ([row("th", head), *(row("td", each) for each in body)] for head, *body in tables)
    shown = [f"<table>{''.join(each)}</table>" for each in rows]
    return "\n".join([*shown, *(f"<p>{escape(note)}</p>" for note in notes)])
