"""The records that commands write."""

import json
from pathlib import Path
from typing import Any

from zombi_env.agents.table.model_run import resuming
from zombi_env.core.games import GameHistory
from zombi_env.errors import ZombiError
from zombi_env.files import write_atomically, write_new
from zombi_env.game import Record


def keep_game(path: Path, history: GameHistory, **notes: Any) -> Record:
    """Write a game's record under a new name, and beside it any prompts that its seats kept."""
    if "bots" in notes:  # a name from the command line may hold bytes that the locale lacks
        notes["bots"] = [
            name.encode(errors="surrogateescape").decode(errors="replace") for name in notes["bots"]
        ]
    record = Record.of(history, **notes)
    if prompts := [each for each in history.requests if "messages" in each]:
        lines = "".join(json.dumps(each) + "\n" for each in prompts)
        write_atomically(path.with_suffix(".prompts.jsonl"), lines.encode())
    write_new(path, record.dumps())
    return record


def claim_folder(folder: Path, seed: int) -> None:
    """Make it ready for a seed's records. Only a run that is resumed may find some there."""
    if (taken := next(folder.glob(f"game-{seed}-*.jsonl"), None)) and not resuming():
        raise ZombiError(f"{taken} exists, and is never overwritten: use another folder or --seed")
    if folder.exists() and not folder.is_dir():
        raise ZombiError(f"records need a folder, and {folder} is a file")
    folder.mkdir(parents=True, exist_ok=True)


def keep_numbered(
    folder: Path, seed: int, number: int, history: GameHistory, **notes: Any
) -> Record:
    path = folder / f"game-{seed}-{number:05}.jsonl"
    return Record.of(history) if path.exists() and resuming() else keep_game(path, history, **notes)
