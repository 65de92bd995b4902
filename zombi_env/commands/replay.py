"""`zombi replay`: check a record against the engine, and tell its story."""

from pathlib import Path
from typing import Annotated

import typer

from zombi_env.errors import RecordError
from zombi_env.game import Record
from zombi_env.story import tell


def replay(
    file: Annotated[Path, typer.Argument(help="A game record (.jsonl).")],
    seat: Annotated[int | None, typer.Option(help="Show only what this seat could know.")] = None,
    check: Annotated[bool, typer.Option(help="Replay the moves to check them first.")] = True,
) -> None:
    """Replay a recorded game to check it against the rules, and print it as a story."""
    record = Record.load(file)
    story = tell(record, seat)
    if check:
        try:
            record.replay()
        except RecordError as error:
            raise RecordError(f"{file}: {error}. To read it anyway, add --no-check") from None
    print(story, end="\n\n")
    print("The engine agrees with every event." if check else "Not checked against the engine.")
