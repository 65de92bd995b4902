"""Scripts that measure the manual's figures: speed, and a policy's model card."""

from collections.abc import Iterable, Sequence
from typing import Any


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print a Markdown table, each row as soon as it is ready. With no rows, print nothing."""
    number = 0
    for number, row in enumerate(rows, 1):
        for cells in [header, ["---"] * len(header), row] if number == 1 else [row]:
            print("|", " | ".join(map(str, cells)), "|", flush=True)
    if number:
        print()
