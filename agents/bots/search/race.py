"""`search`: a diplomat that tries its other moves in games sampled to fit its sight."""

import numpy as np

from zombi_env.agents.bots.scripted.base import Script, excess_zombies, made_legal, my_team
from zombi_env.agents.bots.scripted.ladder import choose_action
from zombi_env.agents.bots.scripted.style import Style, pledged_by
from zombi_env.agents.bots.search.rollouts import (
    engine_can_continue,
    fill_missing_parts,
    likely_styles,
    play_out,
    sample_game,
)
from zombi_env.agents.interface.bot import ACTIONS
from zombi_env.arrays import Bytes, Floats, Ints
from zombi_env.compiled import (
    BOARD_BYTES,
    NONE,
    PASS,
    Phase,
    Sight,
    State,
    Step,
    Vote,
    as_sight,
    copy_bytes,
    count_bits,
    entry,
    has,
    legal_actions,
    mix,
    rule,
    scratch_sight,
    seat_actions,
    spend_action,
)
from zombi_env.engine.state import STATE_BYTES, scratch_state
from zombi_env.errors import BotError

ROLLOUTS = 128
MAX_ROLLOUTS = 10_000

POINTS = 60  # a whole win, so that every share of one is a whole number
EVIDENCE = 1.5  # standard errors by which a move must beat the script's
FIRST_CUT = 6  # games tried before a move can be dropped, or taken
GAIN, SQUARE = range(2)  # columns of `sums`: an action's gains on the script's, and their squares


@rule
def actions_worth_trying(sight: Sight) -> int:
    """Return the set of actions to compare with the script's. None of them breaks its word."""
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
        outnumbered = table.night and excess_zombies(sight, table.room) > 0
        return PASS | 1 << spend_action(sight, 1) if outnumbered else 0
    return sight.legal & ~seat_actions(sight, team)


@rule
def rollout_points(start: State, action: int, styles: int) -> int:
    """Play a copy of the game to its end after this action, and return the team's points."""
    game = scratch_state()
    copy_bytes(game, 0, start, 0, STATE_BYTES)
    return round(POINTS * play_out(game, action, styles))


@rule
def race_actions(sight: Sight, usual: int, rivals: int, rollouts: int, key: int, sums: Ints) -> int:
    """Roll out all actions in the same games. Return a rival that clearly wins, or else `usual`."""
    start, styles, games = scratch_state(), likely_styles(sight), 0
    sums[:] = 0
    while rivals and rollouts > count_bits(rivals):
        if not sample_game(sight, mix(key, games), start):
            return usual
        games, rollouts = games + 1, rollouts - 1 - count_bits(rivals)
        par = rollout_points(start, usual, styles)
        for action in range(ACTIONS):
            if has(rivals, action):
                gain = rollout_points(start, action, styles) - par
                sums[action, GAIN] += gain
                sums[action, SQUARE] += gain * gain
                if games >= FIRST_CUT and sums[action, GAIN] <= 0:
                    rivals &= ~(1 << action)
    best, most = usual, 0
    for action in range(ACTIONS if games >= FIRST_CUT else 0):
        gain = sums[action, GAIN]
        if has(rivals, action) and gain > most and gain**2 > EVIDENCE**2 * sums[action, SQUARE]:
            best, most = action, gain
    return best


@rule
def searched_action(seen: Sight, rollouts: int, key: int, sums: Ints) -> int:
    """Return the diplomat's action, unless rollouts find a clearly better one."""
    usual = made_legal(seen, choose_action(seen, Style.DIPLOMAT, key), key)
    if not engine_can_continue(seen):
        return usual
    sight = scratch_sight()
    copy_bytes(sight, 0, seen, 0, BOARD_BYTES)
    legal = seen.legal & legal_actions(seen)
    rivals = legal & actions_worth_trying(seen) & ~(1 << usual)
    if not rivals or not has(legal, usual):
        return usual
    if seen.table.phase == Phase.VOTE and seen.table.weapons and seen.table.ammo:
        rollouts //= 2  # the ballot and its extra votes are one move
    fill_missing_parts(sight)
    return race_actions(sight, usual, rivals, rollouts, key, sums)


@entry
def play_by_search(sights: Bytes, rollouts: int, keys: Ints, actions: Ints, sums: Ints) -> None:
    for index in range(len(sights)):
        actions[index] = searched_action(as_sight(sights[index]), rollouts, int(keys[index]), sums)


class Search(Script):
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
        self._variant = int(rollouts)

    def with_budget(self, rollouts: int) -> "Search":
        """Return a copy that simulates at most this many games for a move."""
        return Search(rollouts=rollouts)

    def _play(self, sights: Bytes, variants: Ints, keys: Ints, actions: Ints) -> None:
        """Write the action that a search finds for each sight."""
        play_by_search(sights, self._variant, keys, actions, np.empty((ACTIONS, 2), np.int64))

    def action_probabilities(self, sights: Bytes) -> Floats:
        """Return the result of one search with a fixed key. True probabilities would take many."""
        actions = self.choose_actions(sights, np.zeros(len(sights), np.int64))
        return np.eye(ACTIONS, dtype=np.float32)[actions]
