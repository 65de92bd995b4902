"""What all scripted bots share: their base class, facts about a position, and obvious moves.

A set of seats is an integer with a bit for each seat. A script's rules read one `Sight`, which is
what the seat to move knows, and "the team" is that seat's.
"""

import sys
from collections.abc import Callable

import numpy as np

from zombi_env.agents.interface.bot import SightBot
from zombi_env.arrays import Bytes, Ints
from zombi_env.compiled import (
    NONE,
    PASS,
    Action,
    Sight,
    any_of,
    as_sight,
    count_bits,
    entry,
    has,
    members,
    rule,
    seat_action,
    survivors_in,
)


@rule
def made_legal(sight: Sight, action: int, key: int) -> int:
    """Return the action. If a handicap or house rule forbids it, pass, or else pick at random."""
    if 0 <= action < 63 and has(sight.legal, action):
        return action
    return Action.PASS if sight.legal & PASS else any_of(sight.legal, key)


@rule
def my_team(sight: Sight) -> int:
    """Return the set of the team's seats, with the mover and the eaten."""
    return members(sight, sight.seats[sight.table.me].team)


@rule
def lead_and_duel(sight: Sight) -> tuple[int, bool]:
    """Return the team's lead in survivors over its largest rival, and whether that is the last."""
    me = sight.seats[sight.table.me]
    largest = rivals = 0
    for seat in range(sight.table.players):
        row = sight.seats[seat]
        if row.alive and row.team != me.team:
            largest, rivals = max(largest, row.team_size), rivals + 1
    return me.team_size - largest, rivals == largest


@rule
def excess_zombies(sight: Sight, room: int) -> int:
    """Return by how many the zombies outnumber a room's survivors. Above 0, one is eaten."""
    return sight.table.zombies[room] - count_bits(survivors_in(sight, room))


@rule
def has_ammo_to_save_room(sight: Sight) -> bool:
    """Return whether its ammo would kill enough zombies to save an outnumbered room tonight."""
    table = sight.table
    return table.night != 0 and 0 < excess_zombies(sight, table.room) <= table.ammo


@rule
def name_seat_or_pass(sight: Sight, seat: int) -> int:
    return Action.PASS if seat == NONE else seat_action(sight, seat)


@rule
def prefer_card(sight: Sight, card: int) -> int:
    """Return `card`, which is Action.WEAPON or Action.AMMO, if it is legal, and else the other."""
    return card if has(sight.legal, card) else Action.WEAPON + Action.AMMO - card


@rule
def card_to_keep(sight: Sight) -> int:
    """After a basement search, keep ammo if it has a weapon already, and else a weapon."""
    return prefer_card(sight, Action.AMMO if sight.table.weapons else Action.WEAPON)


def compile_batch_loop(module_name: str) -> Callable[..., None]:
    """Compile a loop over sights around that module's rule `choose_action(sight, variant, key)`."""
    # Numba's cache cannot recognise a closure over the rule itself, but can one over its module.
    script = sys.modules[module_name]

    def play(sights: Bytes, variants: Ints, keys: Ints, actions: Ints) -> None:
        for index in range(len(sights)):
            sight, key = as_sight(sights[index]), int(keys[index])
            chosen = script.choose_action(sight, int(variants[index]), key)
            actions[index] = made_legal(sight, chosen, key)

    play.__qualname__ = module_name  # or two scripts' machine code could get the same symbol
    return staticmethod(entry(play))


class Script(SightBot):
    """A bot that is one compiled rule. Bots that share a rule differ in their `_variant`."""

    _play: Callable[..., None]  # given sights, variants and keys, it fills an array of actions
    _variant = 0

    def choose_actions(self, sights: Bytes, keys: Ints) -> Ints:
        """Return a legal action for each sight. `keys` has a random number for each."""
        return self.play(sights, np.full(len(sights), self._variant, np.int64), keys)

    def play(self, sights: Bytes, variants: Ints, keys: Ints) -> Ints:
        """Like `choose_actions`, with a variant for each sight."""
        actions = np.empty(len(sights), np.int64)
        self._play(sights, variants, keys, actions)
        return actions
