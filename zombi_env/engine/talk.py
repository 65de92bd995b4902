"""Talk: claims, pledges and deals, and their entries in the ledger."""

from zombi_env.engine.board import add_bond, ask, has, log, next_in_order, voters
from zombi_env.engine.cards import hand_over
from zombi_env.engine.codes import MOST, NONE, Bond, Ledger, Log, Phase, Talk, Task, Terms
from zombi_env.engine.jit.decorators import rule
from zombi_env.engine.jit.primitives import lowest_bit
from zombi_env.engine.promises import deal_partners, strays, truces_broken
from zombi_env.engine.state import Board, State

COLUMNS = len(Ledger)


@rule
def add_to_ledger(game: State, seat: int, column: int) -> None:
    game.tally.ledger[seat * COLUMNS + column] += 1
    game.board.seats[seat].ledger[column] = min(game.tally.ledger[seat * COLUMNS + column], MOST)


@rule
def claim(game: State, seat: int, card: int) -> int:
    """The scout's public claim or whisper. Card 0 is silence."""
    table = game.board.table
    whispered = table.phase == Phase.WHISPER
    if card:
        log(game, Log.CLAIM, seat, card, 1 if whispered else 0, 0)
    if whispered:
        game.whisper = card
        return Task.APPLY
    table.claim = card
    return ask(game.board, seat, Phase.WHISPER) if table.talk == Talk.WHISPERS else Task.APPLY


@rule
def next_speaker(board: Board, after: int) -> int:
    """Go on with the talk, and after its last lap ask for the first ballot."""
    table = board.table
    speaker = next_in_order(board, voters(board), after)
    if speaker != NONE:
        return ask(board, speaker, Phase.TALK)
    table.lap = table.lap + 1 if table.lap < table.talk_rounds else 0
    first = next_in_order(board, voters(board), NONE)
    return ask(board, first, Phase.TALK if table.lap else Phase.VOTE)


@rule
def set_pledge(board: Board, seat: int, choice: int) -> None:
    row = board.seats[seat]
    if row.pledge != NONE:
        board.seats[row.pledge].pledges -= 1
    row.pledge = choice
    board.seats[choice].pledges += 1


@rule
def speak(game: State, seat: int, choice: int, to: int, terms: int) -> int:
    """Pass (no choice), pledge (no listener), or pledge and offer."""
    board, table = game.board, game.board.table
    if choice != NONE:
        set_pledge(board, seat, choice)
        log(game, Log.PLEDGE, seat, choice, table.vote, 0)
    if to == NONE:
        return next_speaker(board, seat)
    row = board.seats[seat]
    if terms == Terms.WEAPON:
        row.weapons_shown = max(row.weapons_shown, 1)
    if terms == Terms.AMMO:
        row.ammo_shown = max(row.ammo_shown, 1)
    table.offer_from, table.offer_choice, table.offer_terms = seat, choice, terms
    return ask(board, to, Phase.ANSWER)


@rule
def answer_offer(game: State, seat: int, accepted: bool) -> int:
    board, table = game.board, game.board.table
    speaker, choice, terms = table.offer_from, table.offer_choice, table.offer_terms
    table.offer_from, table.offer_choice, table.offer_terms = NONE, NONE, 0
    giver, listener = board.seats[speaker], board.seats[seat]
    log(game, Log.OFFER, speaker, seat, terms, 1 if listener.pledge != choice else 0)
    log(game, Log.ANSWER, seat, choice, 1 if accepted else 0, table.vote)
    if accepted:
        set_pledge(board, seat, choice)
        giver.committed = listener.committed = 1
        bond = Bond.DEAL | Bond.TRUCE if terms == Terms.TRUCE else Bond.DEAL
        add_bond(board, speaker, seat, bond)
        add_bond(board, seat, speaker, bond)
        if terms == Terms.WEAPON:
            giver.weapons_shown -= 1
            listener.weapons_shown += 1
        if terms == Terms.AMMO:
            giver.ammo_shown -= 1
            listener.ammo_shown += 1
        if terms == Terms.WEAPON or terms == Terms.AMMO:
            hand_over(game, speaker, seat, terms)
    return next_speaker(board, speaker)


@rule
def judge_promises(game: State, seat: int, choice: int) -> None:
    """Hold a revealed ballot against the voter's pledge, deals and truces."""
    board = game.board
    row = board.seats[seat]
    kept = NONE
    if row.pledge != NONE:
        kept = 0 if strays(board, seat, choice) else 1
        add_to_ledger(game, seat, Ledger.PLEDGES_KEPT if kept else Ledger.PLEDGES_BROKEN)
    partners = deal_partners(board, seat)
    betrayed = (partners if kept == 0 else 0) | truces_broken(board, seat, choice)
    log(game, Log.PROMISES, seat, kept, board.table.vote, betrayed)
    partners |= betrayed
    while partners:
        other = lowest_bit(partners)
        partners &= partners - 1
        teammate = board.seats[other].team == row.team
        if has(betrayed, other):
            add_bond(board, seat, other, Bond.BROKE)
            add_to_ledger(
                game, seat, Ledger.TEAM_DEALS_BROKEN if teammate else Ledger.OTHER_DEALS_BROKEN
            )
        else:
            add_to_ledger(
                game, seat, Ledger.TEAM_DEALS_KEPT if teammate else Ledger.OTHER_DEALS_KEPT
            )
