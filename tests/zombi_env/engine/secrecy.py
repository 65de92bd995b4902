"""Pairs of games that differ in one secret, and who the rules say may know it."""

import functools
import random
from collections import Counter
from dataclasses import dataclass

from zombi_env import Game
from zombi_env.compiled import Bond
from zombi_env.engine.codes import NOBODY, Card, Phase, Step

TABLES = [
    {"players": 9},
    {"players": 6, "talk": "none", "seating": "fixed", "victory": "majority"},
    {"players": 7, "talk": "whispers", "binding": True, "attic_deck": "drawn_down"},
    {"players": 8, "ballots": "open", "talk_rounds": 2, "max_days": 6},
    {"teams": (3, 4, 3, 3), "talk": "whispers", "talk_rounds": 3, "max_days": 5},
    {"players": 16, "talk": "whispers", "ballots": "open", "binding": True, "max_days": 4},
    {"players": 9, "applications": "sealed", "revote": "tied", "ledger": False, "max_days": 6},
    {"players": 8, "talk": "whispers", "ledger": False, "max_days": 8},
]
GAMES, EACH = 4, 3  # games at each table; pairs for each table, phase and secret
FLIP = {Card.WEAPON: Card.AMMO, Card.AMMO: Card.WEAPON}


@dataclass
class Twins:
    secret: str
    phase: Phase
    game: Game
    twin: Game
    knowers: set[int]

    @property
    def strangers(self):
        return sorted(set(range(self.game.rules.players)) - self.knowers)


def seats(state):
    return state.board.seats[: state.board.table.players]


def teammates(state, seat):
    return {row.seat for row in seats(state) if row.team == state.board.seats[seat].team}


def sealed_voters(state):
    return [row.seat for row in seats(state) if row.voted and state.board.table.sealed]


def other_choice(state, choice, rng):
    table = state.board.table
    choices = [row.seat for row in seats(state) if row.candidate]
    if table.phase == Phase.BLOCK:
        choices = [NOBODY, *(r.seat for r in seats(state) if r.alive and r.room == table.room)]
    return rng.choice([each for each in choices if each != choice])


# Each changes one secret in a state and gives those who know it, or None if there is none now.


def attic_card(state, rng):
    table = state.board.table
    others = [card for card in range(1, 7) if card != state.forecast and not table.used[card - 1]]
    if state.forecast and others:
        state.forecast = rng.choice(others)
        return {table.scout}


def hand(state, rng):
    for row in rng.sample(seats(state), state.board.table.players):
        own = state.secrets[row.seat]
        if row.cards > row.weapons_shown + row.ammo_shown and not own.extra:
            swap = -1 if own.weapons > row.weapons_shown else 1
            own.weapons, own.ammo = own.weapons + swap, own.ammo - swap
            return {row.seat}


def search(state, rng):
    if state.board.table.searching:
        place = rng.randrange(state.board.table.searching)
        state.drawn[place] = FLIP[state.drawn[place]]
        return {state.board.table.turn}


def gift(state, rng):
    everyone = range(state.board.table.players)
    if pairs := [(a, b) for a in everyone for b in everyone if state.secrets[a].gift_to[b]]:
        a, b = rng.choice(pairs)
        card = FLIP[state.secrets[a].gift_to[b]]
        state.secrets[a].gift_to[b] = state.secrets[b].gift_from[a] = card
        return {a, b}


def ballot(state, rng):
    if voters := sealed_voters(state):
        own = state.secrets[seat := rng.choice(voters)]
        own.ballot = other_choice(state, own.ballot, rng)
        return {seat}


def ballot_ammo(state, rng):
    for seat in sealed_voters(state):
        own = state.secrets[seat]
        if own.weapons and own.ammo:
            own.extra = rng.choice([n for n in range(own.ammo + 1) if n != own.extra])
            return {seat}


def half_cast_ballot(state, rng):
    if state.draft.step == Step.EXTRA and state.board.table.sealed:
        state.draft.choice = other_choice(state, state.draft.choice, rng)
        return {state.board.table.turn}


def whisper(state, rng):
    if state.whisper:
        state.whisper = rng.choice([card for card in range(7) if card != state.whisper])
        return teammates(state, state.board.table.scout)


def application(state, rng):
    if sealed := [row.seat for row in seats(state) if state.secrets[row.seat].application]:
        own = state.secrets[seat := rng.choice(sealed)]
        own.application = own.application % 3 + 1
        return {seat}


def ledger(state, rng):
    if state.board.house.no_ledger:
        seat, column = rng.randrange(state.board.table.players), rng.randrange(8)
        state.board.seats[seat].ledger[column] += 1
        state.tally.ledger[8 * seat + column] += 1
        state.board.bonds[seat] ^= Bond.BROKE
        return set()


def basement_deck(state, rng):
    cards = state.deck[: state.board.table.deck]
    if len(set(cards)) > 1:
        other = rng.choice([at for at, card in enumerate(cards) if card != cards[0]])
        state.deck[0], state.deck[other] = cards[other], cards[0]
        return set()


def seed(state, rng):
    """The order of the attic deck, and every future lot."""
    state.seed = rng.randrange(2**63)
    return set()


SECRETS = [
    attic_card, hand, search, gift, ballot, ballot_ammo, half_cast_ballot, whisper,
    application, ledger, basement_deck, seed,
]  # fmt: skip


def positions(options, games=GAMES):
    """Every moment of some random games, the end too. Copy what you keep."""
    for number in range(games):
        game = Game(seed=number, **options)
        while game.seat is not None:
            yield game
            game.core.take(
                game.core.random_actions(number ^ 0x5EED, len(game.core.histories[0].actions) + 1)[
                    0
                ]
            )
        yield game


@functools.cache
def changed_secrets():
    """Twins made by changing the state itself."""
    rng, found = random.Random(0), []
    for options in TABLES:
        taken = Counter()
        for game in positions(options):
            phase = Phase(game.core.state().board.table.phase)
            for change in SECRETS:
                # Common phases are sampled thinly, so that pairs come from all through a game.
                odds = 0.02 if phase in (Phase.TALK, Phase.ANSWER) else 0.15
                rare = change in (ballot_ammo, search) or phase == Phase.OVER
                if taken[phase, change] == EACH or (rng.random() > odds and not rare):
                    continue
                state = type(game.core.state()).from_buffer_copy(game.core.state())
                if (knowers := change(state, rng)) is not None:
                    taken[phase, change] += 1
                    twin = game.copy()
                    memoryview(twin.core.rows[0]).cast("B")[:] = bytes(state)
                    twin.core.refresh()
                    found.append(Twins(change.__name__, phase, game.copy(), twin, knowers))
    return found


def _alike(game, phase, rng):
    """Two moves that onlookers cannot tell apart, the secret between them, and who knows it."""
    state, seat = game.core.state(), game.seat
    moves, knowers = game.view(seat).legal_moves, {seat}
    if phase in (Phase.WINDOW, Phase.SHARE):
        to = rng.choice(moves).to
        moves = [move for move in moves if move.to == to is not None]
        secret, knowers = "gift", {seat, to}
    elif phase == Phase.APPLY:
        waiting = sum(row.alive and not state.secrets[row.seat].application for row in seats(state))
        secret = "application"
        moves = moves if state.board.house.sealed_applications and waiting > 1 else []
    elif phase == Phase.KEEP:
        secret = "search"
    elif phase == Phase.WHISPER:
        secret, knowers = "whisper", teammates(state, seat)
        moves = [moves[0], rng.choice(moves[1:])] if rng.random() < 0.5 else moves  # or silence
    else:
        waiting = sum(row.voter and not row.voted for row in seats(state))
        dearer = [move for move in moves if move.extra]
        secret = "ballot_ammo" if dearer else "ballot"
        if dearer:
            moves = [dearer[-1], dearer[-1].model_copy(update={"extra": 0})]
        moves = moves if state.board.table.sealed and waiting > 1 else []
    return (rng.sample(moves, 2), secret, knowers) if len(moves) > 1 else None


@functools.cache
def secret_choices():
    """Twins made by a seat's own secret choice. These catch a public count that gives it away."""
    rng, found = random.Random(0), []
    phases = set(Phase) - {Phase.OVER, Phase.CLAIM, Phase.TALK, Phase.ANSWER, Phase.HAUNT}
    for options in TABLES:
        taken = Counter()
        for game in positions(options):
            phase = Phase(game.core.state().board.table.phase)
            if (
                phase not in phases
                or game.core.state().draft.step
                or not (alike := _alike(game, phase, rng))
            ):
                continue
            moves, secret, knowers = alike
            if taken[phase, secret] < 2:
                taken[phase, secret] += 1
                pair = game.copy(), game.copy()
                for each, move in zip(pair, moves, strict=True):
                    each.play(move)
                found.append(Twins(secret, phase, *pair, knowers))
    return found
