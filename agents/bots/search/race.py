"""`search`: a diplomat that tries its other moves in games redrawn from its own sight."""

from ctypes import Structure, sizeof
from typing import Annotated

import numpy as np

from zombi_env.agents.bots.scripted.ladder import ladder_action
from zombi_env.agents.bots.scripted.style import Style, my_team, pledged_by
from zombi_env.agents.bots.search.rollouts import (
    assume_the_rest,
    can_go_on,
    imagine,
    likely_styles,
    play_out,
)
from zombi_env.agents.interface.bot import ACTIONS, SightBot
from zombi_env.arrays import Bytes, Floats, Ints
from zombi_env.compiled import (
    BOARD_BYTES,
    NONE,
    PASS,
    Int64,
    Phase,
    Sight,
    State,
    Step,
    Vote,
    as_sight,
    clear_bytes,
    copy_bytes,
    count_bits,
    entry,
    has,
    legal_actions,
    maker,
    mix,
    rule,
    scratch_sight,
    seat_actions,
    spend_action,
    struct,
    survivors_in,
)
from zombi_env.engine.state import STATE_BYTES, scratch_state
from zombi_env.errors import BotError

ROLLOUTS = 128
MAX_ROLLOUTS = 10_000

POINTS = 60  # a whole win, so that every share of one is a whole number
EVIDENCE = 1.5  # standard errors by which a move must beat the script's
FIRST_CUT = 6  # games tried before a move can be dropped, or taken


@struct
class Trials(Structure):
    """For each action, sums over games of what it gained on the script's, and of its square."""

    gain: Annotated[list[Int64], ACTIONS]
    square: Annotated[list[Int64], ACTIONS]


TRIALS_BYTES = sizeof(Trials)
scratch_trials = maker(Trials)


@rule
def worth_trying(sight: Sight) -> int:
    """The actions to weigh against the script's. It never goes back on its word."""
    table, team = sight.table, my_team(sight)
    phase, step, me = table.phase, table.draft.step, sight.seats[table.me]
    if step == Step.EXTRA and phase == Phase.VOTE:
        return PASS | 0b1111 << spend_action(sight, 1)
    if step != Step.FIRST:
        return 0
    if phase == Phase.TALK or phase == Phase.VOTE:
        if me.pledge != NONE or (table.places == 1 and pledged_by(sight, Style.DIPLOMAT, team)):
            return 0
        everyone = (1 << table.players) - 1
        return seat_actions(sight, everyone & ~team if table.vote == Vote.VICTIM else everyone)
    if phase == Phase.WINDOW:
        trapped = count_bits(survivors_in(sight, table.room))
        outnumbered = table.night and table.zombies[table.room] > trapped
        return PASS | 1 << spend_action(sight, 1) if outnumbered else 0
    return sight.legal & ~seat_actions(sight, team)


@rule
def note(trials: Trials, action: int, gain: int) -> None:
    # Apart from `race`, since Numba drops writes to a scratch array in the function that made it.
    trials.gain[action] += gain
    trials.square[action] += gain * gain


@rule
def points(start: State, action: int, styles: int) -> int:
    game = scratch_state()
    copy_bytes(game, 0, start, 0, STATE_BYTES)
    return round(POINTS * play_out(game, action, styles))


@rule
def race(sight: Sight, usual: int, rivals: int, rollouts: int, key: int) -> int:
    """Try every action in the same games, and drop those that fall behind the usual one."""
    start, trials = scratch_state(), scratch_trials()
    clear_bytes(trials, TRIALS_BYTES)
    styles, games = likely_styles(sight), 0
    while rivals and rollouts > count_bits(rivals):
        if not imagine(sight, mix(key, games), start):
            return usual
        games, rollouts = games + 1, rollouts - 1 - count_bits(rivals)
        par = points(start, usual, styles)
        for action in range(ACTIONS):
            if has(rivals, action):
                note(trials, action, points(start, action, styles) - par)
                if games >= FIRST_CUT and trials.gain[action] <= 0:
                    rivals &= ~(1 << action)
    best, most = usual, 0
    for action in range(ACTIONS if games >= FIRST_CUT else 0):
        gain = trials.gain[action]
        if has(rivals, action) and gain > most and gain**2 > EVIDENCE**2 * trials.square[action]:
            best, most = action, gain
    return best


@rule
def searched_action(seen: Sight, rollouts: int, key: int) -> int:
    usual = ladder_action(seen, Style.DIPLOMAT, key)
    if not can_go_on(seen):
        return usual
    sight = scratch_sight()
    copy_bytes(sight, 0, seen, 0, BOARD_BYTES)
    legal = seen.legal & legal_actions(seen)
    rivals = legal & worth_trying(seen) & ~(1 << usual)
    if not rivals or not has(legal, usual):
        return usual
    if seen.table.phase == Phase.VOTE and seen.table.weapons and seen.table.ammo:
        rollouts //= 2  # the ballot and its extra votes are one move
    assume_the_rest(sight)
    return race(sight, usual, rivals, rollouts, key)


@entry
def play_by_search(sights: Bytes, rollouts: int, keys: Ints, actions: Ints) -> None:
    for index in range(len(sights)):
        actions[index] = searched_action(as_sight(sights[index]), rollouts, int(keys[index]))


class Search(SightBot):
    """A `diplomat` that simulates its other moves, and switches to one that is clearly better.

    Args:
        seed: The same seed gives the same moves.
        rollouts: The most games that it simulates for one move, from 0 to 10,000.
    """

    fast = False

    def __init__(self, seed: int | None = None, rollouts: int = ROLLOUTS) -> None:
        whole = isinstance(rollouts, int | np.integer) and not isinstance(rollouts, bool)
        if not whole or not 0 <= rollouts <= MAX_ROLLOUTS:
            raise BotError(
                f"rollouts must be a whole number from 0 to {MAX_ROLLOUTS:,}, not {rollouts!r:.60}"
            )
        super().__init__(seed)
        self._rollouts = int(rollouts)

    def with_budget(self, rollouts: int) -> "Search":
        """Return a copy that simulates at most this many games for a move."""
        return Search(rollouts=rollouts)

    def choose_actions(self, sights: Bytes, keys: Ints) -> Ints:
        """The best action found for each sight."""
        actions = np.empty(len(sights), np.int64)
        play_by_search(sights, self._rollouts, keys, actions)
        return actions

    def action_probabilities(self, sights: Bytes) -> Floats:
        """The outcome of one search with a fixed key, as true probabilities would take many."""
        actions = self.choose_actions(sights, np.zeros(len(sights), np.int64))
        return np.eye(ACTIONS, dtype=np.float32)[actions]
