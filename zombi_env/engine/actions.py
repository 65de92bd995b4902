"""Action numbers, and which are legal. It reads a sight alone, so a mask cannot leak."""

from zombi_env.engine.board import (
    blockable,
    candidates,
    has,
    ordinary_zombies,
    protected,
    seats_with,
    survivors_in,
    voters,
)
from zombi_env.engine.codes import NOBODY, NONE, Action, Phase, Room, Step, Vote
from zombi_env.engine.jit.decorators import inlined, rule
from zombi_env.engine.state import Board, Column, Draft, Sight

PASS = 1 << Action.PASS
ROOMS = 0b111 << Action.HALL
ATTIC_CARDS = 0b111111 << Action.CARD_1
BEFORE_CARDS = Action.WEAPON - 1  # plus a Card or Terms, this is its action


@rule
def seat_action(board: Board, seat: int) -> int:
    """The action by which the seat whose turn it is names `seat`."""
    places = seat - board.table.turn
    return Action.SEAT + (places + board.table.players if places < 0 else places)


@rule
def named_seat(board: Board, action: int) -> int:
    """The seat that an action names, or NONE."""
    players = board.table.players
    if not Action.SEAT <= action < Action.SEAT + players:
        return NONE
    seat = board.table.turn + action - Action.SEAT
    return seat - players if seat >= players else seat


@rule
def spend_action(board: Board, ammo: int) -> int:
    """The action that spends this much ammo: on a shot in a window, else on extra votes."""
    return Action.SEAT + board.table.players + ammo - 1 if ammo else Action.PASS


@rule
def seat_actions(board: Board, seats: int) -> int:
    """Convert a bit set of seats to the bit set of the actions that name them."""
    players, turn = board.table.players, board.table.turn
    return (((seats | (seats << players)) >> turn) & ((1 << players) - 1)) << Action.SEAT


@rule
def legal_seats(sight: Sight) -> int:
    """The seats that the legal actions name."""
    players, turn = sight.table.players, sight.table.turn
    everyone = (1 << players) - 1
    turned = ((sight.legal >> Action.SEAT) & everyone) << turn
    return (turned | (turned >> players)) & everyone


@rule
def held_cards(sight: Sight) -> int:
    """Return the bit set of the actions that name a kind of card in the viewer's hand."""
    table = sight.table
    return ((table.weapons > 0) << Action.WEAPON) | ((table.ammo > 0) << Action.AMMO)


@rule
def drawn_cards(sight: Sight) -> int:
    """Return the bit set of the actions that name a kind of card drawn in the search."""
    legal = 0
    for place in range(sight.table.searching):
        legal |= 1 << (BEFORE_CARDS + sight.table.drawn[place])
    return legal


@rule
def listeners(sight: Sight) -> int:
    """Who may be offered a deal on the pledge being made."""
    me = sight.table.me
    if has(protected(sight, me), sight.table.draft.choice):
        return 0
    return voters(sight) & seats_with(sight, Column.committed, 0) & ~(1 << me)


@rule
def possible_terms(sight: Sight) -> int:
    table = sight.table
    me, listener = sight.seats[table.me], sight.seats[table.draft.to]
    legal = 1 << Action.REQUEST
    if listener.room == me.room:
        legal |= held_cards(sight)
    target = sight.seats[table.draft.choice].team
    clash = table.vote == Vote.VICTIM and (target == me.team or target == listener.team)
    if listener.team != me.team and not clash:
        legal |= 1 << Action.TRUCE
    return legal


@inlined
def legal_actions(sight: Sight) -> int:
    """The set of actions open to the sight's owner. Off turn it is empty."""
    table = sight.table
    if table.turn != table.me:
        return 0
    me = sight.seats[table.me]
    phase, step = table.phase, table.draft.step
    usable = table.ammo if table.weapons else 0

    if step == Step.OFFER_TO:
        return PASS | seat_actions(sight, listeners(sight))
    if step == Step.TERMS:
        return possible_terms(sight)
    if step == Step.EXTRA:
        return PASS | (((1 << usable) - 1) << spend_action(sight, 1))
    if phase == Phase.KEEP or step == Step.CARD:
        return held_cards(sight) if phase == Phase.WINDOW else drawn_cards(sight)

    if phase == Phase.TALK or phase == Phase.VOTE:
        choices = candidates(sight)
        bound = phase == Phase.VOTE and table.binding
        if me.committed and (phase == Phase.TALK or bound):
            choices = 1 << me.pledge
        elif bound:
            choices &= ~protected(sight, table.me)
        return seat_actions(sight, choices) | (PASS if phase == Phase.TALK else 0)
    if phase == Phase.ANSWER:
        clash = has(protected(sight, table.me), table.offer_choice)
        clash |= me.committed != 0 and me.pledge != table.offer_choice  # only in a frontend's game
        return PASS if clash else PASS | (1 << Action.ACCEPT)
    if phase == Phase.APPLY:
        return ROOMS
    if phase == Phase.CLAIM or phase == Phase.WHISPER:
        return PASS | ATTIC_CARDS
    if phase == Phase.BLOCK:
        among = blockable(sight)
        return PASS * has(among, NOBODY) | seat_actions(sight, among & ~(1 << NOBODY))
    if phase == Phase.HAUNT:
        legal = PASS
        for room in range(Room.OUTSIDE):
            legal |= (ordinary_zombies(sight, room) > 0) << (Action.HALL + room)
        return legal

    others = seat_actions(sight, survivors_in(sight, me.room) & ~(1 << table.me))
    if phase == Phase.SHARE:
        return others
    shot = 1 << spend_action(sight, 1) if usable and table.zombies[me.room] else 0
    return PASS | shot | (others if me.cards else 0)


@inlined
def extend(board: Board, draft: Draft, action: int) -> bool:
    """Add a legal action to a move. True if the move needs another; only public facts decide."""
    phase, seat = board.table.phase, named_seat(board, action)
    if seat == NONE or phase == Phase.BLOCK:
        return False
    if draft.step == Step.OFFER_TO:
        draft.step, draft.to = Step.TERMS, seat
    elif phase == Phase.TALK:
        draft.step, draft.choice = Step.OFFER_TO, seat
    elif phase == Phase.VOTE:
        if not board.seats[board.table.turn].cards:
            return False
        draft.step, draft.choice = Step.EXTRA, seat
    else:
        draft.step, draft.to = Step.CARD, seat
    return True
