"""Agents that wrap the three kinds of bot that users write: `act`, `act_batch` and `Player`."""

import contextlib
import copy
import inspect
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from zombi_env.agents.interface.agent import Agent, MoveAgent, SeatInGame, Turns, claim_game_ids
from zombi_env.agents.interface.bot import SightBot
from zombi_env.agents.interface.guard import Fault, FaultError, ask_move, guarding
from zombi_env.agents.interface.player import ModelPlayer, Player
from zombi_env.arrays import Bytes, Ints
from zombi_env.compiled import Handicap
from zombi_env.core.inputs import read_actions
from zombi_env.errors import BotError, IllegalMoveError
from zombi_env.layout import observe_sights
from zombi_env.move import Move
from zombi_env.records.events import SPOKEN, Event, read_words
from zombi_env.records.scribe import Scribe
from zombi_env.records.with_events import earlier_turns
from zombi_env.rules import Rules
from zombi_env.views.conversions import actions_to_move, move_to_actions, to_observation
from zombi_env.views.from_sight import view_of
from zombi_env.views.view import View

Factory: TypeAlias = Callable[[int | None], Any]  # builds a bot from a seed
CONTEXT = ("games", "seats", "new")  # what `act_batch` is told besides, if it names them


def parameters_among(function: Callable[..., Any], names: Sequence[str]) -> list[str]:
    """Return those of the names that the function takes as parameters."""
    with contextlib.suppress(ValueError):  # compiled code may show no signature
        return [name for name in names if name in inspect.signature(function).parameters]
    return []


class Adapter(Agent):
    """Wraps a user's object. Reading or setting any other attribute reaches that object."""

    _bot: Any
    _factory: Factory | None

    def __init__(self, bot: Any, factory: Factory | None, **own: Any) -> None:
        vars(self).update(_bot=bot, _factory=factory, **own)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # or `copy` and `pickle` would take the object's hooks for ours
            raise AttributeError(name)
        return getattr(self._bot, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._bot, name, value)

    def seeded(self, seed: int | None) -> Agent:
        return wrap(self._factory(seed), self._factory) if self._factory else self

    def unfamiliar(self, rules: Rules) -> list[str]:
        return self._bot.unfamiliar(rules) if isinstance(self._bot, Agent) else []

    def act(self, view: View) -> Move:
        return cast(Move, self._bot.act(view))

    def checked_move(self, view: View) -> Move:
        return ask_move(self._bot, view)


class ViewAgent(Adapter, MoveAgent):
    """A bot with `act(view)`."""


def _words_of(player: Player, view: View, move: Move) -> str:
    """Ask a Player what it says with its move, if that is one that may carry words."""
    if (asked := view.question.type if view.question else "") not in SPOKEN:
        return ""
    with guarding(player):
        said = player.say(view, move)
    try:
        return read_words(said, asked)
    except IllegalMoveError as error:
        raise FaultError(type(player).__name__, Fault.ILLEGAL, f"spoke, but {error}") from None


@Player.register
class PlayerAgent(Adapter, MoveAgent):
    """A `Player`. Each seat of each game gets a new one, which hears only what that seat may."""

    has_memory = listens = True

    def __init__(self, bot: Player, factory: Factory | None) -> None:
        threads = bot.games_at_once if isinstance(bot, ModelPlayer) else 0
        super().__init__(bot, factory, concurrency=threads)

    def seeded(self, seed: int | None) -> Agent:
        return self  # each seat's Player gets its seed from the game

    def begin_game(self, seats: Sequence[SeatInGame]) -> None:
        for seat in seats:
            opening = view_of(cast(Scribe, seat.scribe).core, 0, seat.seat, handicap=seat.handicap)
            with guarding(self._bot):
                player = self._factory(seat.seed) if self._factory else copy.deepcopy(self._bot)
                player.start(opening)
            seat.memory = player, 0

    def informed(self, view: View, events: list[Event], seed: int | None) -> Agent:
        with guarding(self._bot):
            player = self._factory(seed) if self._factory else copy.deepcopy(self._bot)
            player.start(view)
            player.hear(events)
        return PlayerAgent(player, None)

    def words_for(self, view: View, move: Move) -> str:
        return _words_of(self._bot, view, move)

    def _tell_new_events(self, seat: SeatInGame) -> Player:
        """Pass the seat's Player the events that it has not heard yet, and return that Player."""
        player, heard = seat.memory
        events = cast(Scribe, seat.scribe).known_to(seat.seat, heard, seat.handicap)
        seat.memory = player, heard + len(events)
        with guarding(player):
            player.hear(events)
        return cast(Player, player)

    def decide(self, turns: Turns) -> Ints:
        delegate = self._bot.delegate if isinstance(self._bot, ModelPlayer) else None
        actions = delegate.decide(turns) if delegate else None
        return super().decide(turns) if actions is None else actions

    def choose_move(self, seat: SeatInGame, view: View) -> tuple[Move, str]:
        move = ask_move(player := self._tell_new_events(seat), view)
        if isinstance(player, ModelPlayer):
            cast(Scribe, seat.scribe).history.requests += player.requests
            player.requests = []
        return move, "" if seat.handicap & Handicap.MUTE else _words_of(player, view, move)

    def end_game(self, seats: Sequence[SeatInGame]) -> None:
        for seat in seats:
            player = self._tell_new_events(seat)
            if result := cast(Scribe, seat.scribe).core.result():
                with guarding(player):
                    player.finish(result)


class BatchAgent(Adapter):
    """A bot with `act_batch(observations, masks)`. It has memory if it asks for any CONTEXT."""

    fast = True
    _context: list[str]
    _has_act: bool
    _last_turns: dict[int, tuple[list[int], int, bool]]  # by seat, of the game that `act` follows

    def __init__(self, bot: Any, factory: Factory | None, has_act: bool) -> None:
        context = parameters_among(bot.act_batch, CONTEXT)
        traits = dict.fromkeys(("has_memory", "follows_seats"), bool(context))
        super().__init__(bot, factory, _context=context, _has_act=has_act, _last_turns={}, **traits)

    def _call_act_batch(
        self, observations: Bytes, masks: Bytes, context: Sequence[tuple[int, int, bool]]
    ) -> tuple[Ints, dict[int, Exception]]:
        """Return the bot's actions, and an error for each row whose action is illegal."""
        name, columns = type(self._bot).__name__, zip(*context, strict=True)
        arrays: dict[str, NDArray[Any]] = dict(zip(CONTEXT, map(np.array, columns), strict=False))
        with guarding(self._bot):
            told = {key: arrays[key] for key in self._context}
            given = self._bot.act_batch(observations, masks.copy(), **told)
        try:
            actions = read_actions(given, len(masks))
        except IllegalMoveError as error:
            raise FaultError(name, Fault.ILLEGAL, f"gave a wrong batch: {error}") from None
        known = (actions >= 0) & (actions < masks.shape[1])
        illegal = ~known | (masks[np.arange(len(masks)), actions * known] == 0)
        faults: dict[int, Exception] = {}
        for row in np.flatnonzero(illegal).tolist():
            allowed = np.flatnonzero(masks[row]).tolist()
            detail = f"gave action {actions[row]}, where its mask allows {allowed}"
            faults[row] = FaultError(name, Fault.ILLEGAL, detail)
        return actions, faults

    def decide(self, turns: Turns) -> Ints:
        context = [(seat.game_id, seat.seat, seat.memory is None) for seat in turns.seats]
        for seat in turns.seats:
            seat.memory = "asked"
        actions, turns.faults = self._call_act_batch(*observe_sights(turns.sights), context)
        return actions

    def informed(self, view: View, events: list[Event], seed: int | None) -> Agent:
        """Show a bot with a hidden state each action's observation in its seat's earlier turns."""
        for earlier, move in earlier_turns(view, events) if self.has_memory else ():
            if self._has_act:
                self.checked_move(earlier)
                continue
            new, actions = self._begin_turn(earlier), move_to_actions(move, earlier)
            for count in range(len(actions)):
                self._next_action(earlier, list(actions[:count]), new)
        return self

    def _begin_turn(self, view: View) -> bool:
        """Return whether the hidden state of the seat that `act` follows must start afresh."""
        if self.has_memory and not self._last_turns:
            vars(self)["_game_id"] = claim_game_ids(self, 1).item()
        return self.has_memory and self._starts_new_game(view)

    def _next_action(self, view: View, begun: list[int], new: bool) -> int:
        observation, mask = to_observation(view, begun)
        context = [(vars(self).get("_game_id", 0), view.seat, new and not begun)]
        actions, faults = self._call_act_batch(observation[None].copy(), mask[None], context)
        if faults:
            raise faults[0]
        return int(actions.item())

    def _starts_new_game(self, view: View) -> bool:
        """Whether this is the seat's first turn of a game, judged by the last view that it had."""
        if view.history is None or view.question is None:
            raise BotError(
                f"{type(self._bot).__name__} keeps a hidden state, so its views need `history`: "
                "without the day, nothing tells one game from the next"
            )
        teams, day = [player.team for player in view.players], view.history.day
        applied = view.players[view.seat].applied is not None
        last = self._last_turns.get(view.seat)
        self._last_turns[view.seat] = teams, day, applied or view.question.type == "apply"
        # Only a card window comes before a seat's application on the first day.
        return last is None or teams != last[0] or day < last[1] or (day == 1 and last[2] > applied)

    def act(self, view: View) -> Move:
        if self._has_act:
            return super().act(view)
        if not view.legal_moves:
            raise BotError(f"seat {view.seat} has no legal move: it is not its turn")
        new, begun = self._begin_turn(view), list[int]()
        while (move := actions_to_move(begun, view)) is None:
            begun.append(self._next_action(view, begun, new))
        return move

    def checked_move(self, view: View) -> Move:
        return ask_move(self._bot if self._has_act else self, view)


def wrap(bot: object, factory: Factory | None = None) -> Agent:
    """Return the Agent for any bot. `factory` builds the bot anew. Raises BotError for a non-bot.

    Of `act` and `act_batch`, the one that is defined lowest in the object's classes plays.
    """
    has = {name for name in ("act", "act_batch") if callable(getattr(bot, name, None))}
    owners = (
        (each, has & set(getattr(each, "__dict__", ()))) for each in (bot, *type(bot).__mro__)
    )
    owner, lowest = next((pair for pair in owners if pair[1]), (None, has))
    if isinstance(bot, Agent) and (owner is SightBot or not isinstance(bot, SightBot)):
        return bot
    if isinstance(bot, Player):
        return PlayerAgent(bot, factory)
    if "act_batch" in lowest:
        return BatchAgent(bot, factory, "act" in lowest)
    if lowest:
        return ViewAgent(bot, factory)
    name = f"{type(bot).__module__}:{type(bot).__name__}" if factory else f"{bot!r:.60}"
    cure = f". For a network, write {name}@FILE" if factory and hasattr(bot, "forward") else ""
    raise BotError(f"{name} is not a bot: it has no act(view) or act_batch method{cure}")
