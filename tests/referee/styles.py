"""Games for the referee to watch, in styles that lead to the corners of the rules."""

import random

from zombi_env import Game
from zombi_env.views.to_sight import legal_moves

SIZES = range(6, 17)


def some_rules(luck, players, max_days):
    fours = luck.choice([n for n in range(players // 4 + 1) if (players - 4 * n) % 3 == 0])
    teams = [4] * fours + [3] * ((players - 4 * fours) // 3)
    luck.shuffle(teams)
    return {
        "players": players,
        "teams": teams,
        "seating": luck.choice(["drawn", "fixed"]),
        "attic_deck": luck.choice(["reshuffled", "drawn_down"]),
        "ballots": luck.choice(["sealed", "open"]),
        "talk": luck.choice(["none", "public", "whispers"]),
        "talk_rounds": luck.choice([1, 1, 1, 2, 3]),
        "binding": luck.choice([False, True]),
        "victory": luck.choice(["plurality", "majority"]),
        "max_days": max_days,
        "applications": luck.choice(["open", "sealed"]),
        "revote": luck.choice(["all", "tied"]),
        "ledger": luck.choice([True, True, False]),
    }


# A style lists the moves that it would most like to make. An empty list means any.


def chaos(game, moves, luck):
    kind = luck.choice(sorted({move.type for move in moves}))
    return [move for move in moves if move.type == kind]


def egoist(game, moves, luck):
    """Votes for itself, so that votes tie."""
    seat = game.seat
    return [m for m in moves if m.type == "pass" or (m.type == "vote" and m.choice == seat)]


def dealer(game, moves, luck):
    """Deals whenever it can, and mostly stays in the hall, where truces matter."""
    terms = luck.choice(["truce", "truce", "ammo", "weapon"])
    room = luck.choice(["hall", "hall", "basement"])
    return [m for m in moves if m.type == "accept" or m.terms == terms or m.room == room]


def lodger(game, moves, luck):
    """Fills the rooms without a vote and hoards its cards, so that the deck runs out."""
    if moves[0].type == "apply":
        asked = [player.applied for player in game.view(game.seat).players]
        wanted = {"hall": 1, "basement": 3, "attic": 1}
        room = next((room for room in wanted if asked.count(room) < wanted[room]), "hall")
        return [move for move in moves if move.room == room]
    return [m for m in moves if m.type == "pass" or (m.type == "vote" and not m.extra)]


def gunner(game, moves, luck):
    """Arms itself, fires for as long as it can, and haunts whenever it can."""
    if moves[0].type == "keep":
        wanted = "ammo" if game.view(game.seat).hand.weapons else "weapon"
        return [move for move in moves if move.card == wanted]
    eager = [m for m in moves if m.type == "shoot" or (m.type == "haunt" and m.room)]
    return eager or lodger(game, moves, luck)


STYLES = [chaos, egoist, dealer, lodger, gunner]


def turns(game, luck, styles=STYLES):
    """Play to the end, and yield the legal moves ahead of each move."""
    main, steadiness = luck.choice(styles), luck.choice([0.5, 0.9, 1.0])
    while (seat := game.seat) is not None:
        moves = legal_moves(
            game.core.look(0, seat)[0]
        )  # view.legal_moves, for a tenth of a view's cost
        yield moves
        style = main if luck.random() < steadiness else luck.choice(styles)
        game.play(luck.choice(style(game, moves, luck) or moves))


def some_game(seed, sizes=SIZES, days=(None,), styles=STYLES):
    """A new game and the turns that will play it. The seed decides everything."""
    luck = random.Random(seed)
    game = Game(seed=seed, **some_rules(luck, luck.choice(sizes), luck.choice(days)))
    return game, turns(game, luck, styles)
