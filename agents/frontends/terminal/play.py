"""`zombi play`: a seat in the terminal, with bots in all the others."""

import contextlib
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from rich.console import Console
from rich.padding import Padding
from rich.panel import Panel
from rich.text import Text

from zombi_env.agents.frontends.terminal.menu import Menu, make_menu
from zombi_env.agents.interface.agent import MoveAgent, SeatInGame
from zombi_env.agents.table.arena import Arena
from zombi_env.agents.table.kept_games import keep_game
from zombi_env.agents.table.line_up import LineUp, read_line_up
from zombi_env.agents.table.model_run import announce
from zombi_env.agents.table.requests import expected_requests
from zombi_env.agents.table.seeding import seeded_globals
from zombi_env.commands.flags import with_rule_flags
from zombi_env.errors import ZombiError, printable
from zombi_env.game import Game
from zombi_env.move import Move
from zombi_env.records.events import MAX_WORDS, SPOKEN, read_words
from zombi_env.render import situation
from zombi_env.render.scene import Scene
from zombi_env.render.words import COLOURS, TEAMS
from zombi_env.rules import make_rules, make_seed
from zombi_env.story import Narrator
from zombi_env.views.view import View

BACK, AGAIN = -1, 0
KEYS = "Type a number, or: b (back), l (look at teams and ledger), h (help), q (quit)."
HELP = """\
The team with the most survivors wins, once a night leaves the hall empty.
Each day you pick a room. The attic holds 1 and the basement 3: votes decide.
Then a card sends zombies, and one more goes to the fullest room.
Where zombies outnumber survivors at night, those there vote on who is eaten.
The attic shows you the next card. The basement holds weapons and ammo.
With a weapon in hand, one ammo kills a zombie or adds a vote.
Before a vote you may pledge, and offer a deal. A ledger shows who keeps them.
The eaten play on as zombies: they haunt a room, and may block a voter there."""


class Person(MoveAgent):
    """The person at the terminal. All that is printed comes from that seat's view and events."""

    def __init__(self, game: Game, seat: int) -> None:
        self._game, self._seat, self._terminal = game, seat, sys.stdout
        self._console = Console(file=sys.stdout, highlight=False, markup=False, emoji=False)
        self._narrator, self._told = Narrator(game.record().header, seat), 0
        self._team = TEAMS[game.view(seat).players[seat].team]

    def begin_game(self, seats: Sequence[SeatInGame]) -> None:
        self._say([f"Zombipocalypse. You are Seat {self._seat}, of team {self._team}.", ""])
        self._say([HELP, "", *self._narrator.opening(), KEYS])

    def choose_move(self, seat: SeatInGame, view: View) -> tuple[Move, str]:
        if len(view.legal_moves) == 1:
            return view.legal_moves[0], ""
        asked = view.question.type if view.question else ""
        with contextlib.redirect_stdout(self._terminal):
            move = self._ask_move(view)
            # Only a Player hears words, and only a table with one has a scribe.
            return move, self._ask_words(asked) if seat.scribe and asked in SPOKEN else ""

    def end_game(self, seats: Sequence[SeatInGame]) -> None:
        self._tell_new_events()
        score = self._game.result.rewards[self._seat] if self._game.result else 0
        self._say([f"Your team, {self._team}, scores {score:.2g}."])

    def _in_team_colours(self, line: str) -> Text:
        """Return the line with each name of a seat or team in its team's colour."""
        text = Text(line)
        for team, seats in enumerate(self._game.teams):
            names = [re.escape(self._narrator.cast.labels[seat]) for seat in seats]
            names += ["[Yy]ou(rself)?"] * (self._seat in seats)
            text.highlight_regex(rf"\b({'|'.join(names)}|{TEAMS[team]})\b", COLOURS[team])
        return text

    def _say(self, lines: Iterable[str]) -> None:
        """Print lines in team colours. One that wraps keeps its indent."""
        for line in lines:
            words = line.lstrip(" ")
            indent = len(line) - len(words)
            text = self._in_team_colours(words)
            self._console.print(Padding(text, (0, 0, 0, indent), expand=False) if indent else text)

    def _tell_new_events(self) -> None:
        """Print what the seat has seen happen since the last call."""
        events = self._game.events(self._seat, self._told)
        self._say(self._narrator.lines(events))
        self._told += len(events)

    def _show_panel(self, scene: Scene, *paragraphs: Iterable[str]) -> None:
        """Print the paragraphs in a box, titled with the time of day."""
        body = "\n\n".join(filter(None, map("\n".join, paragraphs)))
        self._console.print(
            Panel(self._in_team_colours(body), title=scene.time, title_align="left")
        )

    def _ask_move(self, view: View) -> Move:
        """Show the position, and walk the menus until a move is chosen."""
        self._tell_new_events()
        scene = Scene.from_seat(view)
        hand = next(situation.cards(scene))
        now = situation.today(scene), situation.question(scene)
        self._show_panel(scene, situation.teams(scene), [*situation.house(scene), hand], *now)
        menus: list[Menu] = [make_menu(view)]
        while True:
            choices = list(menus[-1].items())
            self._say(
                f"  {number}. {label}{' ...' * isinstance(leads, dict)}"
                for number, (label, leads) in enumerate(choices, 1)
            )
            number = self._read_choice(scene, len(choices))
            if number == BACK:
                menus = menus[:-1] or menus
            elif number == AGAIN:
                continue
            elif isinstance(chosen := choices[number - 1][1], Move):
                return chosen
            else:
                menus.append(chosen)

    def _ask_words(self, asked: str) -> str:
        """Read the line that goes with a move."""
        while len(typed := input("Say something (Enter for nothing): ").strip()) > MAX_WORDS:
            self._say([f"That is {len(typed):,} characters, and the most is {MAX_WORDS}."])
        return read_words(typed, asked)

    def _read_choice(self, scene: Scene, most: int) -> int:
        """Read a number from 1 to `most`, or BACK, or AGAIN if the menu has scrolled away."""
        while True:
            typed = input(f"Your choice (1-{most}): ").strip(" \t\r.\ufeff").lower()
            if not sys.stdin.isatty():
                print()  # a pipe does not echo the end of the line
            if typed.isdecimal() and len(typed) < 9 and 1 <= int(typed) <= most:
                return int(typed)
            if typed in ("b", "back"):
                return BACK
            if typed in ("q", "quit", "exit"):
                raise EOFError
            if typed in ("l", "look"):
                parts = situation.teams, situation.cards, situation.past
                self._show_panel(scene, *(part(scene) for part in parts))
                return AGAIN
            if typed in ("h", "help", "?"):
                self._say([HELP, KEYS])
                return AGAIN
            self._say([f"That is not a number from 1 to {most}. {KEYS}"])


def _check_can_save(out: Path) -> None:
    """Find out now, not after the game, that its record cannot be saved."""
    if os.path.lexists(out):
        raise ZombiError(f"{out} exists, and is never overwritten: use another --out")
    try:
        tempfile.TemporaryFile(dir=out.parent).close()
    except OSError as error:
        raise ZombiError(f"cannot write {out}: {error.strerror}") from None


def _save(game: Game, out: Path) -> None:
    """Write the game's record to `out`, or to a numbered name beside it if that is taken."""
    path, copies = out, 1
    while path.exists():  # the name was taken during the game
        copies += 1
        path = out.with_stem(f"{out.stem}-{copies}")
    keep_game(path, game.core.histories[0])
    print(f"Saved to {printable(path)}. `zombi replay` tells it with all the secrets.")


@with_rule_flags
def play(
    options: dict[str, Any],
    bots: Annotated[
        str, typer.Option("--bots", "--level", help="novice, veteran, champion, or any other bot.")
    ] = "champion",
    seat: Annotated[int, typer.Option(help="Your seat, counted from 0.")] = 0,
    out: Annotated[Path | None, typer.Option(help="Save the game's record in this file.")] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, help="The same seed deals the same cards.")
    ] = None,
) -> None:
    """Take a seat in the terminal, with bots in all the others."""
    game = Game(seed=make_seed(seed), rules=make_rules(**options))
    game.view(seat)  # refuses a seat that the table lacks
    if out:
        _check_can_save(out)
    line_up = LineUp.of(read_line_up(bots), len(game.teams), game.rules)
    person = Person(game, seat)
    with contextlib.redirect_stdout(sys.stderr):
        arena = Arena(game.core, [person, *line_up.load(game.seed, game.rules)])
    announce(expected_requests(line_up, game.rules, 1 - 1 / game.rules.players))
    try:
        with (
            contextlib.suppress(EOFError, KeyboardInterrupt),  # the person leaves
            contextlib.redirect_stdout(sys.stderr),
            seeded_globals(line_up.entrants, game.seed),
        ):
            arena.seat(1 + line_up.places, own_seats=[seat])
            game.core.name_bots(arena.numbers, np.array(["person", *line_up.names])[arena.seating])
            arena.finish()
        if game.result is None:
            print("\nYou left the game.")
    finally:
        if out:
            _save(game, out)
