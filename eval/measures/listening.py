"""How far a bot's choice moves when one thing that it heard is changed, and nothing else."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from zombi_env.agents.interface.agent import Agent
from zombi_env.agents.interface.bot import ACTIONS, SightBot
from zombi_env.arrays import Bytes, Flags, Floats, Ints
from zombi_env.compiled import (
    BOARD_BYTES,
    NONE,
    Action,
    Code,
    Phase,
    Sight,
    Step,
    any_of,
    as_sight,
    as_state,
    below,
    card_room,
    entry,
    legal_seats,
    look,
    mix,
    rule,
    seat_action,
    set_pledge,
)
from zombi_env.core.games import Core, GameHistory
from zombi_env.eval.stats.intervals import Interval, ratio_interval
from zombi_env.eval.watchdog import Heartbeat
from zombi_env.move import to_actions
from zombi_env.views.from_sight import to_view

ONE_IN = 4  # positions are sampled, since each costs many decisions
SAMPLES = 2  # moves asked of a bot that gives no probabilities, before the change and after
_STREAM = 0x115  # keeps these random numbers apart from the game's own


class Position(Code):
    PLEDGE = 0
    BALLOT = 1
    TEAMMATES_CLAIM = 2
    OPPONENTS_CLAIM = 3


# For each Position: a count, one action's rise in probability, and the total variation distance.
COUNT, RISE, MOVED = range(3)
SHAPE = len(Position), 3


@rule
def change_pledge(sight: Sight, key: int) -> int:
    """Change a teammate's pledge to another candidate. Return the action that names it, or NONE."""
    speakers = 0
    for seat in range(sight.table.players):
        row = sight.seats[seat]
        # A pledge that is part of a deal could not change by itself.
        if row.teammate and seat != sight.table.me and row.pledge != NONE and not row.committed:
            speakers |= 1 << seat
    if not speakers:
        return NONE
    speaker = any_of(speakers, mix(key, 1))
    others = legal_seats(sight) & ~(1 << sight.seats[speaker].pledge)
    if not others:
        return NONE
    choice = any_of(others, mix(key, 2))
    set_pledge(sight, speaker, choice)
    return seat_action(sight, choice)


@rule
def change_claim(sight: Sight, key: int) -> int:
    """Change the claim to a card of another room. Return the action that applies there, or NONE."""
    table = sight.table
    if not table.claim or table.scout == table.me:
        return NONE
    others = 0
    for card in range(1, 7):
        if card_room(card) != card_room(table.claim):
            others |= 1 << card
    table.claim = any_of(others, mix(key, 1))
    return Action.HALL + card_room(table.claim)


@entry
def _find_positions(games: Bytes, mine: Flags, step: int, pairs: Bytes, found: Ints) -> int:
    """Sample turns of the seats in `mine`, change one thing that each heard, and count them.

    `pairs` gets each turn's sight before and after the change. `found` gets its game, its
    Position, and the action whose probability the change should raise.
    """
    count = 0
    for index in range(len(games)):
        game = as_state(games[index])
        seat, phase = game.board.table.turn, game.board.table.phase
        key = mix(mix(game.seed, _STREAM), step)
        if seat == NONE or not mine[index, seat] or game.draft.step != Step.FIRST:
            continue
        if below(key, ONE_IN):
            continue
        sight = as_sight(pairs[count, 1])
        look(game, seat, sight)
        kind = action = NONE
        if phase == Phase.VOTE or (phase == Phase.TALK and sight.seats[seat].pledge == NONE):
            kind = Position.BALLOT if phase == Phase.VOTE else Position.PLEDGE
            action = change_pledge(sight, key)
        elif phase == Phase.APPLY and sight.table.scout != NONE:
            friend = sight.seats[sight.table.scout].teammate
            kind = Position.TEAMMATES_CLAIM if friend else Position.OPPONENTS_CLAIM
            action = change_claim(sight, key)
        if action != NONE:
            look(game, seat, as_sight(pairs[count, 0]))
            found[count, 0], found[count, 1], found[count, 2] = index, kind, action
            count += 1
    return count


def _estimate_probabilities(bot: Agent, pair: Bytes, core: Core, game: int) -> Floats:
    """Estimate the action probabilities at two sights, by asking the bot SAMPLES times at each."""
    probabilities = np.zeros((2, ACTIONS), np.float32)
    for row, sight in zip(probabilities, pair, strict=True):
        for _ in range(SAMPLES):
            view = to_view(sight, core.state(game).tally, core.rules)
            move = bot.checked_move(view)
            row[to_actions(move, view.seat, len(view.players), False)[0]] += 1 / SAMPLES
    return probabilities


def _replay(histories: Sequence[GameHistory]) -> Iterator[tuple[Core, Ints]]:
    """Before each step, yield the games that are not over, and their indices in `histories`."""
    core = Core(histories[0].rules, [history.seed for history in histories])
    numbers = np.arange(len(histories))
    actions = np.full((len(histories), max(len(each.actions) for each in histories)), NONE, np.int8)
    for row, history in zip(actions, histories, strict=True):
        row[: len(history.actions)] = history.actions
    for column in actions.T:
        if not (going := column[numbers] != NONE).all():
            core, numbers = core.part(np.flatnonzero(going)), numbers[going]
        yield core, numbers
        core.step(column[numbers])


def measure_listening(
    bot: Agent, histories: Sequence[GameHistory], mine: Flags, heartbeat: Heartbeat | None
) -> NDArray[np.float64]:
    """Return each game's shifts. The games are replayed, so the questions cannot sway them.

    With a heartbeat, a question that the bot fails is left out.
    """
    shifts = np.zeros((len(histories), *SHAPE))
    if bot.has_memory:  # it cannot be asked about a position that never was
        return shifts
    pairs = np.zeros((len(histories), 2, BOARD_BYTES), np.int8)
    found = np.zeros((len(histories), 3), np.int64)
    for step, (core, numbers) in enumerate(_replay(histories)):
        count = _find_positions(core.rows, mine[numbers], step, pairs, found)
        games, kinds, watched = found[:count].T
        if count and bot.pure and bot.fast:
            both = cast(SightBot, bot).action_probabilities(pairs[:count].reshape(2 * count, -1))
            change = both[1::2] - both[::2]
            rise, moved = change[np.arange(count), watched], np.abs(change).sum(1) / 2
            shifts[numbers[games], kinds] += np.stack([np.ones(count), rise, moved], 1)
            continue
        for pair, (game, kind, action) in zip(pairs, found[:count].tolist(), strict=False):
            with heartbeat.timing(numbers.item(game), 0) if heartbeat else contextlib.nullcontext():
                before, after = _estimate_probabilities(bot, pair, core, game)
                # Samples differ by chance alone, so they cannot say how much moved in all.
                shifts[numbers[game], kind] += 1, after[action] - before[action], np.nan
    return shifts


_CLAIMS = [Position.TEAMMATES_CLAIM, Position.OPPONENTS_CLAIM]
MEASURES = {
    "pledge_follows": ([Position.PLEDGE], RISE),
    "ballot_follows": ([Position.BALLOT], RISE),
    "follows": ([Position.PLEDGE, Position.BALLOT], RISE),
    "applies_after_teammates_claim": ([Position.TEAMMATES_CLAIM], RISE),
    "applies_after_opponents_claim": ([Position.OPPONENTS_CLAIM], RISE),
    "applies_after_claim": (_CLAIMS, RISE),
    "moved_by_claim": (_CLAIMS, MOVED),
}


def summarise_shifts(shifts: NDArray[np.float64]) -> dict[str, Interval | None]:
    """Return each measure's mean over its positions, or None if there was none."""
    means = {}
    for name, (kinds, column) in MEASURES.items():
        sums, counts = shifts[:, :, kinds, column], shifts[:, :, kinds, COUNT]
        least = -1 if column == RISE else 0
        means[name] = None if np.isnan(sums).any() else ratio_interval(sums, counts, least)
    return means
