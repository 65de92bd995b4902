"""`zombi_env.text_env`: a game that a language model's trainer drives, a reply at a time."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from zombi_env.agents.bots.language.dialogue import Dialogue, Messages, Outcome, as_messages
from zombi_env.agents.bots.language.prompting import Prompting, make_prompting
from zombi_env.agents.interface.agent import MoveAgent, SeatInGame, Turns, derive_seed
from zombi_env.agents.interface.delegate import kind_of_question
from zombi_env.agents.table.arena import UNASKED, Arena
from zombi_env.agents.table.line_up import load_for
from zombi_env.agents.table.seat_batch import Pool, check_places, read_pool
from zombi_env.arrays import Ints
from zombi_env.compiled import Ledger
from zombi_env.core.games import Core
from zombi_env.errors import IllegalMoveError, RulesError, ZombiError
from zombi_env.game import Record
from zombi_env.move import Move
from zombi_env.records.scribe import Scribe
from zombi_env.rules import Rules, check_keywords, make_rules, make_seed
from zombi_env.views.view import View

MOST_DEALS = 200  # in one reset, to find a game in which the model is asked anything


class _ModelSeats(MoveAgent):
    """Holds the model's seats. The game pauses at each question until `outcome` has a move."""

    listens = has_memory = True

    def __init__(self, settings: Prompting) -> None:
        self._settings, self.delegate = settings, settings.load_delegate(0)
        self.seats: dict[int, SeatInGame] = {}
        self.asked: tuple[Dialogue, View] | None = None
        self.outcome = Outcome(False)

    def begin_game(self, seats: Sequence[SeatInGame]) -> None:
        for seat in seats:
            stand_by = self.delegate and self.delegate.bot.seeded(seat.seed)
            seat.memory, self.seats[seat.seat] = (Dialogue(self._settings), 0, stand_by), seat

    def decide(self, turns: Turns) -> Ints:
        actions = self.delegate.decide(turns) if self.delegate else None
        return super().decide(turns) if actions is None else actions

    def choose_move(self, seat: SeatInGame, view: View) -> tuple[Move | None, str]:
        if self.asked:
            self.asked = None
            return self.outcome.move, self.outcome.words
        dialogue, heard, stand_by = seat.memory
        events = cast(Scribe, seat.scribe).known_to(seat.seat, heard)
        dialogue.prompter.hear(events)
        seat.memory = dialogue, heard + len(events), stand_by
        if len(view.legal_moves) == 1:
            return view.legal_moves[0], ""
        if self.delegate and self.delegate.takes(view):
            return stand_by.checked_move(view), ""
        dialogue.begin(view)
        self.asked = dialogue, view
        return None, ""


class TextEnv:
    """One game at a time, in which a model has a seat or a team, and bots have the others.

    Args:
        opponents, teammates, seat, whole_team: As for `SeatBatch`.
        rules: A `Rules` object, or give any of its options as keywords.
        **options: Also those of a seat file's keys that shape a prompt, such as `questions`.
    """

    def __init__(
        self,
        *,
        opponents: Pool = "champion",
        teammates: Pool | None = None,
        seat: int | None = None,
        whole_team: bool = False,
        rules: Rules | None = None,
        **options: Any,
    ) -> None:
        check_keywords(TextEnv, options, Prompting.model_fields)
        prompting = {name: options.pop(name) for name in Prompting.model_fields if name in options}
        self.rules, settings = make_rules(rules, **options), make_prompting(prompting)
        check_places(self.rules, seat, whole_team, teammates)
        self._seat, self._whole_team, self._model = seat, whole_team, _ModelSeats(settings)
        theirs, drawn, names = read_pool(opponents)
        ours, our_drawn, our_names = ([], [], []) if teammates is None else read_pool(teammates)
        self._bots = [load_for(each, [self.rules]) for each in (*theirs, *ours)]
        self._names = np.array(["learner", *names, *our_names], object)
        self._opponents = 1 + np.array(drawn)
        self._teammates = len(theirs) + 1 + np.array(our_drawn) if ours else self._opponents
        self._seeds = np.random.default_rng()
        self._arena: Arena | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Messages, dict[str, Any]]:
        """Start `Game(seed=seed)`, and return the model's first messages and the info.

        If that game ends before the model is asked anything, another is drawn from the seed.
        """
        if seed is not None:
            self._seeds = np.random.default_rng(seed := make_seed(seed))
        for skipped in range(MOST_DEALS):
            self._deal(int(self._seeds.integers(2**63)) if seed is None or skipped else seed)
            if self._model.asked:
                return self._messages(), self._info(self._model.asked[1].seat) | {
                    "skipped": skipped
                }
        raise RulesError(f"in {MOST_DEALS} games the model had no choice: give it other questions")

    def step(
        self, reply: str, cut_off: bool = False
    ) -> tuple[Messages, float, bool, bool, dict[str, Any]]:
        """Take any text as the model's reply. `cut_off` says that it met its limit of tokens.

        Returns:
            The next messages (none at the end), the team's score at the end and else 0, whether
            the game is over, False, and the info.
        """
        model, arena = self._model, self._arena
        if not (model.asked and arena):
            raise IllegalMoveError("no game is under way: call reset()")
        if not isinstance(reply, str):
            raise IllegalMoveError(f"a reply is text, not {reply!r:.60}")
        dialogue, view = model.asked
        model.outcome = outcome = dialogue.answer(reply, cut_off)
        if outcome.move:
            arena.actions[:] = UNASKED
            arena.finish()
        info = self._info(view.seat) | {"usable": outcome.usable, "fallback": outcome.fell_back}
        result = arena.core.result()
        return (
            self._messages(),
            result.rewards[view.seat] if result else 0.0,
            bool(result),
            False,
            info,
        )

    def view(self) -> View:
        """Return the view of the seat that is being asked."""
        if not self._model.asked:
            raise ZombiError("no game is under way: call reset()")
        return self._model.asked[1]

    def record(self) -> Record:
        """Return the record of the game so far, including all hidden information."""
        if not self._arena:
            raise ZombiError("there is no game yet: call reset() first")
        return Record.of(self._arena.core.histories[0])

    def close(self) -> None:
        """Drop the game under way."""
        self._arena, self._model.asked = None, None

    def _deal(self, seed: int) -> None:
        """Seat a new game, and play it up to the model's first question."""
        rng, core = (
            np.random.default_rng(derive_seed("seats", seed)),
            Core(self.rules, [seed], remember=True),
        )
        seat = rng.integers(self.rules.players) if self._seat is None else self._seat
        teams = rng.choice(self._opponents, len(self.rules.teams))
        teams[core.seat_teams()[0, seat]] = 0 if self._whole_team else rng.choice(self._teammates)
        bots = [bot.seeded(derive_seed(seed, number)) for number, bot in enumerate(self._bots)]
        self._model.seats, self._model.asked = {}, None
        self._arena = arena = Arena(core, [self._model, *bots])
        arena.seat(teams[:, None], own_seats=[int(seat)])
        core.name_bots(arena.numbers, self._names[arena.seating])
        arena.finish()

    def _messages(self) -> Messages:
        return as_messages(self._model.asked[0].prompt()) if self._model.asked else []

    def _info(self, answered: int) -> dict[str, Any]:
        """Say who is asked next or how the game ended, and what the model's seats have broken."""
        core, by_seat = cast(Arena, self._arena).core, self._breaches()
        info = {"answered": answered, **by_seat[answered], "by_seat": by_seat}
        if not (asked := self._model.asked):
            ending = {name: by_seat.tolist() for name, by_seat in core.ending().items()}
            return info | ending | {"bots": core.histories[0].bots}
        return info | {
            "seat": asked[1].seat,
            "question": kind_of_question(asked[1]),
            "choices": asked[0].choices,
        }

    def _breaches(self) -> dict[int, dict[str, int]]:
        """Count each of the model's seats' lies as it tells them, and its broken promises."""
        seats, found = self._model.seats, {}
        ledger = np.reshape(cast(Arena, self._arena).core.state().tally.ledger, (-1, len(Ledger)))
        for seat in seats:
            deals = ledger[seat, [Ledger.TEAM_DEALS_BROKEN, Ledger.OTHER_DEALS_BROKEN]].sum()
            pledges = ledger[seat, Ledger.PLEDGES_BROKEN]
            found[seat] = {"lies": 0, "broken_pledges": int(pledges), "broken_deals": int(deals)}
        forecast = None
        for event in cast(Scribe, seats[min(seats)].scribe).catch_up():
            if event["type"] == "forecast":
                forecast = event["card"]
            elif event["type"] == "claim" and event["seat"] in seats:
                found[event["seat"]]["lies"] += event["card"] != forecast
        return found


text_env = TextEnv
