"""What Python calls to play: each function works on an array of games, a row of bytes each."""

from zombi_env.arrays import Bytes, Flags, Floats, Ints
from zombi_env.engine.board import any_of, has, score
from zombi_env.engine.chance import Purpose, mix
from zombi_env.engine.codes import NONE, Phase
from zombi_env.engine.flow import play, start_game
from zombi_env.engine.jit.decorators import entry, inlined, rule
from zombi_env.engine.jit.primitives import prefetch
from zombi_env.engine.observe import write_board, write_mask, write_state
from zombi_env.engine.secrecy.positions import glance, look
from zombi_env.engine.state import (
    SEAT_BYTES,
    SECRET_BYTES,
    State,
    as_sight,
    as_state,
    scratch_sight,
)

# The rows of a status array, which has a column for each game.
LEGAL, SEAT, TEAM, ORDER = range(4)
STATUS_ROWS = 4
# Orders, besides an action number: show the game as it is, or start it anew from its seed.
SHOW, START = -1, -2
LINE = 64  # bytes in a cache line
AHEAD = 2  # games to prefetch by; it keeps large batches as fast as small ones


@inlined
def fetch(game: State, players: int) -> None:
    """Prefetch into the CPU cache the parts of a game that most actions touch."""
    for at in range(0, 2 * LINE + players * SEAT_BYTES, 2 * LINE):
        prefetch(game, at)
        prefetch(game, at + LINE)
    for at in range(0, players * SECRET_BYTES, 2 * LINE):
        prefetch(game.secrets, at)
        prefetch(game.secrets, at + LINE)
    for line in range(3):
        prefetch(game.board.bonds, line * LINE)
    prefetch(game.tally, 0)
    prefetch(game.log, 0)


@rule
def run_games(
    games: Bytes,
    status: Ints,
    observations: Bytes,
    masks: Bytes,
    done: Flags,
    rewards: Floats,
    autoreset: bool,
    begin: int,
    end: int,
) -> None:
    """Apply each game's order (an action, SHOW or START), then write its output arrays."""
    sight = scratch_sight()
    for index in range(begin, end):
        game, order = as_state(games[index]), status[ORDER, index]
        table = game.board.table
        if index + AHEAD < len(games):
            fetch(as_state(games[index + AHEAD]), table.players)
        if done[index]:
            for seat in range(table.players):
                rewards[index, seat] = 0
        ended = False
        if order >= 0:
            play(game, order)
            ended = table.phase == Phase.OVER
        else:
            game.logged = 0
        if ended:
            for seat in range(table.players):
                row = game.board.seats[seat]
                rewards[index, seat] = score(game.board, row.team)
                game.ending.teams[seat], game.ending.evacuated[seat] = row.team, row.alive
        if order == START or (ended and autoreset):
            start_game(game, mix(game.seed, Purpose.NEXT_GAME) if ended else game.seed)
        done[index] = ended or table.phase == Phase.OVER

        viewer = max(table.turn, 0)
        glance(game, viewer, sight)
        if len(observations):
            write_board(sight, viewer, observations[index])
        write_mask(sight.legal, masks[index])
        status[LEGAL, index], status[SEAT, index] = sight.legal, table.turn
        status[TEAM, index] = NONE if table.turn == NONE else sight.seats[viewer].team


@entry
def run(
    games: Bytes,
    status: Ints,
    observations: Bytes,
    masks: Bytes,
    done: Flags,
    rewards: Floats,
    autoreset: bool,
) -> None:
    """Call `run_games` on all the games."""
    run_games(games, status, observations, masks, done, rewards, autoreset, 0, len(games))


@entry
def take_orders(actions: Ints, status: Ints) -> int:
    """Turn actions into orders. Gives the first game whose action is illegal, or NONE."""
    for index in range(len(actions)):
        legal, action = int(status[LEGAL, index]), int(actions[index])
        if legal and not (0 <= action < 63 and has(legal, action)):
            return index
        status[ORDER, index] = action if legal else SHOW
    return NONE


@entry
def pick_random_actions(status: Ints, key: int, turn: int, actions: Ints) -> None:
    key = mix(key, turn)
    for index in range(len(actions)):
        legal = int(status[LEGAL, index])
        actions[index] = any_of(legal, mix(key, index)) if legal else 0


@entry
def observe(game: Bytes, seat: int, sight: Bytes, observation: Bytes, mask: Bytes) -> None:
    """Write one seat's sight, observation and action mask."""
    seen = as_sight(sight)
    look(as_state(game), seat, seen)
    write_board(seen, seat, observation)
    write_mask(seen.legal, mask)


@entry
def write_states(games: Bytes, states: Bytes) -> None:
    for index in range(len(games)):
        write_state(as_state(games[index]), states[index])


@entry
def team_score(game: Bytes, team: int) -> float:
    return score(as_state(game).board, team)
