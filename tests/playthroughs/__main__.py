"""`python -m tests.playthroughs [FOLDER]` writes the playthroughs again."""

import sys
from pathlib import Path

from tests.playthroughs import GAMES, playthrough

folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
for name, game in GAMES.items():
    (folder / f"{name}.txt").write_text(playthrough(**game), "utf-8", newline="\n")
