"""The order of play: carry out a move, then go on until a seat must be asked."""

from zombi_env.engine.actions import BEFORE_CARDS, extend, named_seat, spend_action
from zombi_env.engine.cards import (
    give_in_window,
    keep_card,
    next_holder,
    share_card,
    shoot,
    start_search,
)
from zombi_env.engine.codes import NOBODY, NONE, Action, Phase, Room, Step, Task, Vote
from zombi_env.engine.day import (
    apply_for_room,
    ask_scout,
    dawn,
    gather,
    move_admitted,
    next_applicant,
    vote_at_door,
)
from zombi_env.engine.jit.decorators import inlined, rule
from zombi_env.engine.night import attack, eat_victim, haunt, horde, next_room
from zombi_env.engine.setup import set_up
from zombi_env.engine.state import State
from zombi_env.engine.talk import answer_offer, claim, speak
from zombi_env.engine.votes import call_vote, cast_ballot, close_vote, count, start_round


@rule
def after_vote(game: State) -> int:
    """Close the vote and act on its result: search, next door, move in, or eat the victim."""
    kind = game.board.table.vote
    close_vote(game.board)
    if kind == Vote.SEARCH:
        game.board.table.room = NONE
        return start_search(game, game.winner)
    if kind == Vote.ATTIC:
        return vote_at_door(game.board, Room.BASEMENT)
    if kind == Vote.BASEMENT:
        return move_admitted(game)
    return eat_victim(game, game.winner)


@rule
def go_on(game: State, task: int) -> None:
    """Run the game's automatic steps, from `task` on, until a seat must move or the game ends."""
    board = game.board
    while task != Task.WAIT:
        if task == Task.DAWN:
            task = dawn(game)
        elif task == Task.GATHER:
            task = gather(game)
        elif task == Task.WINDOW_OVER:
            task = attack(board) if board.table.night else ask_scout(board)
        elif task == Task.APPLY:
            task = next_applicant(game)
        elif task == Task.DOORS:
            task = vote_at_door(board, Room.ATTIC)
        elif task == Task.CALL_VOTE:
            task = call_vote(game)
        elif task == Task.ROUND:
            task = start_round(board)
        elif task == Task.COUNT:
            task = count(game)
        elif task == Task.VOTE_OVER:
            task = after_vote(game)
        elif task == Task.HORDE:
            task = horde(game)
        else:
            task = next_room(game)


@inlined
def carry_out(game: State, action: int, choice: int, to: int) -> int:
    """Make the whole move that ends with `action`, after a draft's `choice` and `to`."""
    board = game.board
    seat, phase = board.table.turn, board.table.phase
    passed, card = action == Action.PASS, action - BEFORE_CARDS
    if phase == Phase.TALK:
        return speak(game, seat, choice, to, card)
    if phase == Phase.ANSWER:
        return answer_offer(game, seat, not passed)
    if phase == Phase.VOTE or phase == Phase.BLOCK:
        if choice == NONE:
            return cast_ballot(game, seat, NOBODY if passed else named_seat(board, action), 0)
        return cast_ballot(game, seat, choice, 0 if passed else action - spend_action(board, 1) + 1)
    if phase == Phase.APPLY:
        return apply_for_room(game, seat, action - Action.HALL)
    if phase == Phase.HAUNT:
        return haunt(game, seat, Room.OUTSIDE if passed else action - Action.HALL)
    if phase == Phase.KEEP:
        return keep_card(game, seat, card)
    if phase == Phase.SHARE:
        return share_card(game, seat, to, card)
    if phase == Phase.WINDOW:
        if to != NONE:
            give_in_window(game, seat, to, card)
        elif not passed:
            shoot(game, seat)
        return next_holder(board, seat) if passed or not board.seats[seat].cards else Task.WAIT
    return claim(game, seat, 0 if passed else action - Action.CARD_1 + 1)


@inlined
def play(game: State, action: int) -> None:
    """Take one legal action of the seat whose turn it is."""
    game.logged = 0
    draft = game.draft
    if not extend(game.board, draft, action):
        choice, to = draft.choice, draft.to
        draft.step, draft.choice, draft.to = Step.FIRST, NONE, NONE
        go_on(game, carry_out(game, action, choice, to))


@rule
def start_game(game: State, seed: int) -> None:
    set_up(game, seed)
    go_on(game, Task.DAWN)
