"""Turn a sight into a whole game, drawing anew all that its owner cannot know."""

from zombi_env.arrays import Bytes
from zombi_env.engine.actions import PASS, legal_actions, legal_seats
from zombi_env.engine.board import any_of
from zombi_env.engine.cards import add_cards
from zombi_env.engine.chance import Purpose, below, mix
from zombi_env.engine.codes import NOBODY, NONE, Card, Phase, Step, Talk
from zombi_env.engine.day import draw_attic_card
from zombi_env.engine.jit.decorators import entry, rule
from zombi_env.engine.jit.primitives import clear_bytes, copy_bytes
from zombi_env.engine.secrecy.positions import look
from zombi_env.engine.state import BOARD_BYTES, Sight, State, as_sight, as_state, scratch_sight


@rule
def deal_unseen(game: State, sight: Sight, key: int) -> bool:
    """Deal the cards that the viewer cannot place. False if they cannot add up."""
    board, table = game.board, sight.table
    weapons, ammo = table.players // 2, 2 * table.players
    for seat in range(table.players):
        row, secrets = sight.seats[seat], game.secrets[seat]
        secrets.weapons = table.weapons if seat == table.me else row.weapons_shown
        secrets.ammo = table.ammo if seat == table.me else row.ammo_shown
        board.seats[seat].cards = secrets.weapons + secrets.ammo
        weapons -= secrets.weapons
        ammo -= secrets.ammo + row.ammo_spent
    for place in range(3):
        game.drawn[place] = table.drawn[place]
        weapons -= table.drawn[place] == Card.WEAPON
        ammo -= table.drawn[place] == Card.AMMO

    # Hands, then the search, then the deck. What is left over was lost with the eaten.
    seat = searched = decked = 0
    while weapons >= 0 and ammo >= 0:
        while seat < table.players and board.seats[seat].cards >= sight.seats[seat].cards:
            seat += 1
        while searched < table.searching and game.drawn[searched]:
            searched += 1
        if seat == table.players and searched == table.searching and decked == table.deck:
            return True
        key = mix(key, 0)
        card = Card.WEAPON if below(key, weapons + ammo) < weapons else Card.AMMO
        weapons -= card == Card.WEAPON
        ammo -= card == Card.AMMO
        if seat < table.players:
            add_cards(game, seat, card, 1)
        elif searched < table.searching:
            game.drawn[searched] = card
        else:
            game.deck[decked] = card
            decked += 1
    return False


@rule
def redraw_ballots(game: State, key: int) -> None:
    """Give each sealed ballot that is not known a legal choice, without ammo."""
    theirs = scratch_sight()
    for seat in range(game.board.table.players):
        if game.board.seats[seat].voted and game.secrets[seat].ballot == NONE:
            look(game, seat, theirs)
            theirs.table.turn, theirs.table.draft.step = seat, Step.FIRST
            theirs.legal = legal_actions(theirs)
            nobody = 1 << NOBODY if theirs.legal & PASS else 0
            game.secrets[seat].ballot = any_of(legal_seats(theirs) | nobody, mix(key, seat))


@rule
def redraw_applications(game: State, me: int, key: int) -> None:
    """Restore the viewer's sealed application, and sample those of seats that have applied."""
    board = game.board
    for seat in range(board.table.players):
        row = board.seats[seat]
        if seat == me and row.applied != NONE:
            game.secrets[seat].application, row.applied = row.applied + 1, NONE
        elif row.alive and row.applied == NONE and row.order < board.seats[board.table.turn].order:
            game.secrets[seat].application = 1 + below(mix(key, seat), 3)


@rule
def redraw(game: State, sight: Sight, seed: int) -> bool:
    """Fill `game` from a sight, sampling hidden information. Return False if cards don't add up.

    `game` must already hold the options and the tally, and nothing else.
    """
    board, table, me = game.board, game.board.table, sight.table.me
    key = mix(seed, Purpose.REDRAW)
    game.seed = seed
    copy_bytes(board, 0, sight, 0, BOARD_BYTES)
    copy_bytes(game.draft, 0, sight.table.draft, 0, 3)
    board.legal = table.weapons = table.ammo = table.forecast = table.whisper = 0
    table.me = table.draft.choice = table.draft.to = NONE
    table.draft.step = Step.FIRST
    clear_bytes(table.drawn, 3)

    for seat in range(table.players):
        row, secrets = board.seats[seat], game.secrets[seat]
        game.secrets[me].gift_to[seat] = secrets.gift_from[me] = row.gift_to
        game.secrets[me].gift_from[seat] = secrets.gift_to[me] = row.gift_from
        row.teammate = row.gift_to = row.gift_from = 0
        secrets.ballot, secrets.extra = row.ballot, row.extra
        if table.sealed:
            row.ballot, row.extra = NONE, 0

    game.forecast, game.whisper = sight.table.forecast, sight.table.whisper
    if table.scout != NONE:
        if not table.horde and not game.forecast:
            game.forecast = draw_attic_card(game)
        gathering = table.phase == Phase.WINDOW and not table.night
        before = gathering or table.phase == Phase.CLAIM or table.phase == Phase.WHISPER
        if table.talk == Talk.WHISPERS and not before and not sight.seats[table.scout].teammate:
            game.whisper = below(mix(key, 1), 7)
    dealt = deal_unseen(game, sight, mix(key, 2))
    redraw_ballots(game, mix(key, 3))
    if board.house.sealed_applications and table.phase == Phase.APPLY:
        redraw_applications(game, me, mix(key, 4))
    return dealt


@entry
def redraw_game(game: Bytes, sight: Bytes, seed: int) -> bool:
    return redraw(as_state(game), as_sight(sight), seed)
