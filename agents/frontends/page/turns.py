"""A game that the browser keeps: play it again from its save, then on to the person's turn."""

import logging
import time
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from zombi_env.agents.bots.shipped import as_of
from zombi_env.agents.frontends.offer import Offer
from zombi_env.agents.frontends.page.shown import shown_to
from zombi_env.agents.interface.agent import Agent, MoveAgent, SeatInGame, derive_seed
from zombi_env.agents.interface.guard import FaultError, OutageError
from zombi_env.agents.table.arena import Arena
from zombi_env.compiled import Step
from zombi_env.errors import BotError, IllegalMoveError, RecordError
from zombi_env.files import check_version
from zombi_env.game import Game
from zombi_env.move import Move, SeatNumber
from zombi_env.records.events import Event
from zombi_env.records.promises import Promises
from zombi_env.render.risks import room_risk
from zombi_env.render.words import ROOMS
from zombi_env.rules import Rules
from zombi_env.views.parts import Name, Voting
from zombi_env.views.view import View

logger = logging.getLogger(__name__)
VERSION = 3
MAX_ACTIONS = 60_000  # a game of 16 takes under 10,000
MAX_SEED = 2**53 - 1  # the last whole number that JavaScript holds exactly
ACTIONS_AT_ONCE = 200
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
    def _check_seat_exists(self) -> Self:
        if self.seat >= self.rules.players:
            raise ValueError(f"no seat {self.seat} among {self.rules.players} players")
        return self


def upgrade(save: Save, offer: Offer) -> Save:
    """Return the save in today's version. A level stays the policy that it meant then."""
    frozen = as_of(save.version, spec := offer.specs.get(save.bot.lower(), save.bot))
    bot = save.bot if frozen == spec else frozen
    return save.model_copy(update={"version": VERSION, "bot": bot})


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
    risks: dict[str, dict[str, str | int]] = Field(description="By room, if one is to be chosen.")


def restore(save: Save) -> Game:
    """Play the save's actions again. Raises RecordError if they do not make a game."""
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


class _Person(MoveAgent):
    """The person's seat: it makes a forced move, and otherwise pauses the game."""

    def choose_move(self, seat: SeatInGame, view: View) -> tuple[Move | None, str]:
        return view.legal_moves[0] if len(view.legal_moves) == 1 else None, ""


def _play_on(game: Game, person: int | None, bot: Agent) -> None:
    """Play towards the person's next choice, for a short stretch that ends with a whole move."""
    taken = game.core.histories[0].actions[:]
    if bot.has_memory:  # nothing is kept between requests, so it is shown its turns again
        game.core = Game(seed=game.seed, rules=game.rules).core
    arena = Arena(game.core, [_Person(), bot])
    arena.seat(1, own_seats=None if person is None else [person])
    for action in taken if bot.has_memory else ():
        arena.ask()
        arena.actions[0] = action
        arena.advance()
    arena.steps[0], deadline = len(taken), time.monotonic() + SECONDS_AT_ONCE
    for count, _ in enumerate(arena.play(), 1):
        enough = count >= ACTIONS_AT_ONCE or time.monotonic() > deadline
        if enough and game.core.state().draft.step == Step.FIRST:
            break


def take_turn(save: Save, move: Move | None, seen: int, offer: Offer, leave: bool = False) -> Turn:
    """Make the person's move, if there is one, and let the bots play on: with `leave`, for all."""
    bot = offer.opponent(save.bot, derive_seed(save.seed, len(save.actions)))
    offer.note_unfamiliar(save.bot, bot, save.rules)
    game = restore(save)
    if move is not None:
        if game.seat not in (save.seat, None):
            raise IllegalMoveError(f"it is not the turn of seat {save.seat}")
        game.play(move)
    try:
        _play_on(game, None if leave else save.seat, bot)
    except (FaultError, OutageError) as error:  # either may quote a private address
        logger.exception("bot %r failed", save.bot)
        raise BotError("the bot failed to move; the service's log says why") from error
    own = game.view(save.seat)
    view, promises = own if len(own.legal_moves) > 1 and not leave else None, Promises(game.teams)
    events = shown_to(game.record(), save.seat, promises)
    breaking, risks = [], {}
    if view and view.question and view.question.type == "apply":
        risks = {room: room_risk(view, room)._asdict() for room in ROOMS}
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
        risks=risks,
    )
