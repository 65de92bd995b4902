"""A training run's metrics.csv: a row for each measure at each step."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pydantic import FiniteFloat, TypeAdapter, ValidationError

from zombi_env.errors import ZombiError
from zombi_env.files import read_text, write_atomically

METRICS = "metrics.csv"
MAX_BYTES = 50_000_000


class Point(NamedTuple):
    step: FiniteFloat  # a share of the budget, in the budget's unit
    unit: str
    samples: int  # what had really been spent
    measure: str  # it begins with a word of ours, so no spreadsheet takes it for a formula
    value: FiniteFloat
    low: FiniteFloat
    high: FiniteFloat


_POINT = TypeAdapter(Point)


def write_rows(path: Path, head: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    cells = ([f"{cell:.12g}" if isinstance(cell, float) else cell for cell in row] for row in rows)
    csv.writer(text := io.StringIO()).writerows([head, *cells])
    write_atomically(path, text.getvalue().encode())


def write_metrics(path: Path, points: Iterable[Point]) -> None:
    write_rows(path, Point._fields, points)


def read_metrics(path: Path, to_rewrite: bool = False) -> list[Point]:
    """Read the file. Raises ZombiError, which names the line at fault."""
    rows = csv.DictReader(io.StringIO(read_text(path, MAX_BYTES, ZombiError).strip()))
    try:
        if not set(rows.fieldnames or ()) >= set(Point._fields):
            wanted = ",".join(Point._fields)
            raise ZombiError(f"{path} must begin with the line {wanted}, with commas between")
        if to_rewrite and (own := {*filter(None, rows.fieldnames or ())} - {*Point._fields}):
            raise ZombiError(
                f"{path} has a column of yours, {min(own)!r:.40}, which going on would drop: "
                "keep it in a copy, and delete it here"
            )
        filled = (row for row in rows if any(row.values()))
        return [_POINT.validate_python([row[name] for name in Point._fields]) for row in filled]
    except ValidationError as error:
        column = Point._fields[int(error.errors()[0]["loc"][0])]
        problem = f"{column}: {error.errors()[0]['msg']}"
    except csv.Error as error:
        problem = str(error)
    raise ZombiError(f"{path}, line {rows.line_num}: {problem}")
