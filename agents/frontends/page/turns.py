"""A game that the browser keeps: play it again from its save, then on to the person's turn."""

import logging
import time
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from zombi_env.agents.frontends.page.shown import shown_to
from zombi_env.agents.interface.batched import Batched, as_batched
from zombi_env.agents.interface.bot import Bot
from zombi_env.agents.interface.guard import FaultError, ask_move
from zombi_env.compiled import Step
from zombi_env.core.games import Core, GameHistory
from zombi_env.errors import BotError, IllegalMoveError, RecordError
from zombi_env.files import check_version
from zombi_env.game import Game
from zombi_env.move import Move, SeatNumber
from zombi_env.records.events import Event
from zombi_env.records.promises import Promises
from zombi_env.render.hints import room_risks
from zombi_env.rules import Rules
from zombi_env.views.parts import Name, Voting
from zombi_env.views.view import View

logger = logging.getLogger(__name__)
VERSION = 2  # in version 1, a level means the first release's policy
MAX_ACTIONS = 60_000  # a game of 16 takes under 10,000
MAX_SEED = 2**53 - 1  # the last whole number that JavaScript holds exactly
MOVES_AT_ONCE = 120
SECONDS_AT_ONCE = 0.5


class Save(BaseModel):
    """All that the browser stores. `actions` are every seat's moves, as action numbers."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    format: Literal["zombi-save"]
    """What kind of file this is."""
    version: int
    """The version of this format."""
    rules: Rules
    """The options in force."""
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)]
    """What deals the game."""
    names: Annotated[list[Name], Field(min_length=6, max_length=16)]
    """By seat."""
    seat: SeatNumber
    """The person's."""
    bot: Name
    """Who plays the other seats."""
    actions: Annotated[
        list[Annotated[int, Field(ge=0, le=62)]], Field(max_length=MAX_ACTIONS, fail_fast=True)
    ]
    """All that have been taken."""

    @field_validator("version")
    @classmethod
    def _check_version(cls, version: Any) -> Any:
        check_version("saved game", version, VERSION, ValueError)
        return version

    @model_validator(mode="after")
    def _check_seat(self) -> Self:
        if self.seat >= self.rules.players:
            raise ValueError(f"no seat {self.seat} among {self.rules.players} players")
        return self


class Turn(BaseModel):
    """What has happened since. With no `view` and no `end` event, the bots have more to play."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    rules: Rules
    """The options in force."""
    teams: list[list[int]]
    """Each team's seats."""
    actions: list[int] = Field(description="To append to the save's.")
    events: list[Event] = Field(description="As the person's seat saw them, after those `seen`.")
    view: View | None = Field(description="Set when the person has a choice to make.")
    breaks_truce: list[int | None] = Field(description="The candidates whom a truce forbids.")
    risks: dict[str, tuple[int, int]] = Field(
        description="By room: the cards that would outnumber it, of how many."
    )


def restore(save: Save) -> Game:
    game = Game(seed=save.seed, names=save.names, rules=save.rules)
    for number, action in enumerate(save.actions, 1):
        try:
            game.core.take(action)
        except IllegalMoveError:
            # The engine's own message would list a bot's legal actions, and so its cards.
            raise RecordError(f"the save is damaged: action {number} is not legal") from None
    if game.core.state().draft.step != Step.FIRST:
        raise RecordError("the save is damaged: it stops in the middle of a move")
    return game


def _reminded(bot: Bot, history: GameHistory, person: int) -> Bot:
    """A bot with a hidden state is shown its seats' turns so far, since nothing is kept here."""
    if (batched := as_batched(bot)) is None or not batched.context:
        return bot
    core = Core(history.rules, [history.seed])
    for action in history.actions:
        if core.seat() != person:
            batched.ask_one(core.observations[0], core.masks[0], core.seat())
        core.take(action)
    return batched


def _play_on(game: Game, person: int, bot: Bot) -> View | None:
    """Make the bots' moves and the person's forced ones, a short stretch at a time."""
    deadline = time.monotonic() + SECONDS_AT_ONCE
    for _ in range(MOVES_AT_ONCE):
        if game.seat is None:
            break
        view = game.view(game.seat)
        remembers = isinstance(bot, Batched) and bot.context and game.seat != person
        if len(view.legal_moves) == 1 and not remembers:
            game.play(view.legal_moves[0])
        elif game.seat == person:
            return view
        else:
            game.play(ask_move(bot, view))
        if time.monotonic() > deadline:
            break
    return None


def take_turn(
    save: Save, move: Move | None, seen: int, make_bot: Callable[[int | None], Bot]
) -> Turn:
    game = restore(save)
    if move is not None:
        if game.seat not in (save.seat, None):
            raise IllegalMoveError(f"it is not the turn of seat {save.seat}")
        game.play(move)
    bot = make_bot(hash((save.seed, len(save.actions))) % MAX_SEED)
    try:
        view = _play_on(game, save.seat, _reminded(bot, game.core.histories[0], save.seat))
    except FaultError as error:
        logger.exception("bot %r failed", save.bot)
        raise BotError("the bot failed to move; the service's log says why") from error
    promises = Promises(game.teams)
    events = shown_to(game.record(), save.seat, promises)
    breaking = []
    if view and isinstance(vote := view.question, Voting):
        ballots = (
            promises.judge(vote.kind, vote.candidates, view.seat, c) for c in vote.candidates
        )
        breaking = [ballot.choice for ballot in ballots if ballot.truces]
    return Turn(
        rules=game.rules,
        teams=game.teams,
        actions=game.core.histories[0].actions[len(save.actions) :],
        events=list(events.values())[seen:],
        view=view,
        breaks_truce=breaking,
        risks=room_risks(view) if view else {},
    )
