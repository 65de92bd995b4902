"""The referee agrees with the engine on every event and every list of legal moves."""

from collections import Counter

import pytest

from tests.referee.audit import audit
from tests.referee.styles import SIZES, some_game

OPTIONS = {
    "players": set(SIZES),
    "seating": {"drawn", "fixed"},
    "attic_deck": {"reshuffled", "drawn_down"},
    "ballots": {"sealed", "open"},
    "talk": {"none", "public", "whispers"},
    "talk_rounds": {1, 2, 3},
    "binding": {False, True},
    "victory": {"plurality", "majority"},
    "applications": {"open", "sealed"},
    "revote": {"all", "tied"},
    "ledger": {False, True},
}
KINDS = ("search", "attic", "basement", "victim", "block")
RARE_PATHS = {
    *(f"{kind} vote, round {round}" for kind in KINDS for round in (1, 2)),
    *(f"{kind} lot" for kind in KINDS),
    *(f"fewer stand in the {kind} re-vote" for kind in KINDS),
    *(f"deal for {terms}" for terms in ("request", "ammo", "weapon", "truce")),
    *(f"extra zombie to {room}" for room in ("hall", "basement", "attic", "no room")),
    *("lot for several places", "tie at zero votes", "re-vote for the places left"),
    *("empty deck", "short deck of 1", "short deck of 2", "lone searcher", "attic deck used up"),
    *("shot player-zombie", "shot the last of several player-zombies", "no room to haunt"),
    *("blocked nobody", "blocked a survivor", "second lap", "several extra votes"),
    *("claim", "whisper", "had to decline", "second deal in a round"),
    *("bound by a deal", "bound by a truce"),
    *("truce lapsed", "truce broken", "truce and deal broken at once"),
    *("hall_empty", "one winner", "shared win", "no winner", "no evacuee"),
}


def audit_many(seeds, view_every, **choices):
    """The paths taken and the options played, over one game for each seed."""
    paths, played = Counter(), {option: set() for option in OPTIONS}
    for seed in seeds:
        game, turns = some_game(seed, **choices)
        try:
            paths += audit(game, turns, view_every).paths
        except Exception as error:
            error.add_note(f"some_game({seed}, **{choices}): {game.rules}")
            raise
        for option, values in played.items():
            values.add(getattr(game.rules, option))
    return paths, played


@pytest.mark.parametrize("start", range(0, 2000, 250))
def test_short_games_of_every_size_and_option(start):
    paths, played = audit_many(range(start, start + 250), view_every=50, days=(1, 1, 2, 3))
    assert played == OPTIONS
    assert paths["day_limit"] + paths["hall_empty"] == 250
    assert paths["day_limit"] and paths["victim lot"] and paths["blocked a survivor"]


def test_whole_games_take_every_rare_path():
    paths, played = audit_many(range(2000, 2150), view_every=20)
    assert played == OPTIONS
    assert RARE_PATHS - set(paths) == set()


@pytest.mark.parametrize("players", SIZES)
def test_every_view_of_a_whole_game(players):
    paths, _ = audit_many([3000 + players], view_every=1, sizes=[players])
    assert paths["hall_empty"] == 1
