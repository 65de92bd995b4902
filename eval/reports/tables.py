"""One table as CSV and as LaTeX. A Figure is three columns in the first, and one in the second."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from zombi_env.eval.reports import wording
from zombi_env.eval.reports.results import Figure
from zombi_env.files import write_atomically

Row: TypeAlias = Sequence[str | Figure | None]
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # they would belong to the line break before them
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def as_text(name: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def to_csv(head: Sequence[str], rows: Sequence[Row]) -> str:
    wide = [not isinstance(cell, str) for cell in rows[0]]
    text = io.StringIO()
    writer = csv.writer(text)
    ends = [("", " low", " high") if is_wide else ("",) for is_wide in wide]
    writer.writerow(name + end for name, its in zip(head, ends, strict=True) for end in its)
    for row in rows:
        cells: list[str] = []
        for cell in row:
            if isinstance(cell, str):
                cells.append(as_text(cell))
            else:
                cells += [f"{round(value, 9):z.6g}" for _, value in cell] if cell else [""] * 3
        writer.writerow(cells)
    return text.getvalue()


def to_latex(head: Sequence[str], rows: Sequence[Row]) -> str:
    def line(row: Row) -> str:
        cells = (c.translate(_LATEX) if isinstance(c, str) else f"${wording.cell(c)}$" for c in row)
        return " & ".join(cells) + r" \\"

    lines = [line(head), r"\hline", *map(line, rows)]
    return "\n".join([rf"\begin{{tabular}}{{{'l' * len(head)}}}", *lines, "\\end{tabular}\n"])


def write_table(stem: Path, head: Sequence[str], rows: Sequence[Row]) -> None:
    """Write both files. A table with no rows has none, so any of an earlier run are removed."""
    for suffix, to_text in (".csv", to_csv), (".tex", to_latex):
        if rows:
            write_atomically(stem.with_suffix(suffix), to_text(head, rows).encode())
        else:
            stem.with_suffix(suffix).unlink(missing_ok=True)
