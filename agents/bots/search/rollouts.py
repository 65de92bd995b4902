"""Sample a whole game that fits one sight (determinization), and play it out with scripts."""

from zombi_env.agents.bots.scripted.base import made_legal
from zombi_env.agents.bots.scripted.ladder import choose_action
from zombi_env.agents.bots.scripted.odds import believed_attic_card
from zombi_env.agents.bots.scripted.style import Style
from zombi_env.compiled import (
    NONE,
    Ledger,
    Part,
    Phase,
    Room,
    Sight,
    State,
    Step,
    Terms,
    Vote,
    below,
    candidates,
    clear_bytes,
    count_bits,
    has,
    look,
    lowest_bit,
    mix,
    rule,
    score,
    scratch_sight,
    survivors,
)
from zombi_env.engine.day import set_first
from zombi_env.engine.flow import play
from zombi_env.engine.redraw import redraw
from zombi_env.engine.state import STATE_BYTES

HORIZON = 30  # days after which a rollout is scored as it stands
PARTS, COLUMNS = len(Part), len(Ledger)


@rule
def engine_can_continue_vote(sight: Sight) -> bool:
    """Return whether the vote in this sight is one that our rules could have produced."""
    table, running = sight.table, candidates(sight)
    for seat in range(table.players):
        row = sight.seats[seat]
        if not has(running, row.pledge) if row.pledge != NONE else row.committed:
            return False
    named = table.offer_choice if table.phase == Phase.ANSWER else table.draft.choice
    if table.phase == Phase.ANSWER and table.offer_from == NONE:
        return False
    needs_choice = table.phase == Phase.ANSWER or table.draft.step == Step.EXTRA
    if needs_choice and (named == NONE or not has(running, named)):
        return False
    contest = count_bits(running) > table.places > 0 and not running & ~survivors(sight)
    held = Vote.SEARCH <= table.vote <= Vote.VICTIM and 1 <= table.round <= 2
    return contest and held and table.room != NONE and sight.seats[table.me].voter == 1


@rule
def engine_can_continue(sight: Sight) -> bool:
    """Return whether our engine can play on from here. Under a frontend's rules it may not."""
    table, phase = sight.table, sight.table.phase
    used = 0
    for place in range(6):
        used += table.used[place]
    for seat in range(table.players):
        if sight.seats[seat].alive and sight.seats[seat].room == Room.OUTSIDE:
            return False
    if used == 6 or table.searching or table.deck > 5 * table.players // 2:
        return False
    if table.turn != table.me or table.room == Room.OUTSIDE:
        return False
    if phase == Phase.APPLY or phase == Phase.WINDOW:
        here = phase == Phase.APPLY or table.room == sight.seats[table.me].room
        return here and not table.vote and not candidates(sight)
    return Phase.TALK <= phase <= Phase.BLOCK and engine_can_continue_vote(sight)


@rule
def fill_missing_parts(sight: Sight) -> None:
    """In place, give default values to the optional parts that the sight lacks."""
    table = sight.table
    if not table.knows[Part.HISTORY]:
        table.day, table.days_left, table.horde = 1, HORIZON, 6 if table.night else 0
    set_first(sight, table.first if table.knows[Part.ORDER] else table.me)
    voting = table.phase == Phase.VOTE or table.phase == Phase.BLOCK
    table.lap = 0 if voting or table.phase == Phase.APPLY else max(table.lap, 1)
    if table.phase == Phase.ANSWER and table.offer_terms <= Terms.AMMO:
        speaker = sight.seats[table.offer_from]
        speaker.weapons_shown = max(speaker.weapons_shown, table.offer_terms == Terms.WEAPON)
        speaker.ammo_shown = max(speaker.ammo_shown, table.offer_terms == Terms.AMMO)
    placed = 0
    for seat in range(table.players):
        row = sight.seats[seat]
        row.voted = voting and row.ballot != NONE  # so sealed ballots are cast again, by script
        placed += max(row.cards, row.weapons_shown + row.ammo_shown) + row.ammo_spent
    if not table.knows[Part.CARDS]:
        table.deck = max(5 * table.players // 2 - placed, 0)
    for part in range(PARTS):
        table.knows[part] = 1


@rule
def sample_game(sight: Sight, seed: int, game: State) -> bool:
    """Fill `game` with secrets that fit the sight and the scout's word. Return False if none do."""
    table = sight.table
    clear_bytes(game, STATE_BYTES)
    game.tally.day, game.tally.max_days = table.day, table.day + min(table.days_left, HORIZON)
    for room in range(Room.OUTSIDE):
        game.tally.zombies[room] = table.zombies[room]
    for seat in range(table.players):
        for column in range(COLUMNS):
            game.tally.ledger[seat * COLUMNS + column] = sight.seats[seat].ledger[column]
    if not redraw(game, sight, seed):
        return False
    heard, belief = believed_attic_card(sight, Style.DIPLOMAT)
    if game.forecast and below(mix(seed, 0), 1000) < 1000 * belief:
        game.forecast = heard
    if game.whisper and not table.whisper:
        game.whisper = game.forecast
    return True


@rule
def likely_styles(sight: Sight) -> int:
    """Guess each seat's Style from its record of pledges. Returns three bits for each seat."""
    me, styles = sight.seats[sight.table.me], 0
    heard = me.ledger[Ledger.PLEDGES_KEPT] > 0  # so the others have had a chance to pledge
    for seat in range(sight.table.players):
        row, style = sight.seats[seat], Style.DIPLOMAT
        kept, broken = row.ledger[Ledger.PLEDGES_KEPT], row.ledger[Ledger.PLEDGES_BROKEN]
        if broken > kept and seat != me.seat:
            style = Style.LIAR
        elif heard and not kept and row.pledge == NONE:
            style = Style.TACTICIAN
        styles |= style << 3 * seat
    return styles


@rule
def play_to_choice(game: State, action: int, sight: Sight) -> bool:
    """Take an action and the forced ones after it. Return whether a seat must now choose."""
    play(game, action)
    while game.board.table.turn != NONE:
        look(game, game.board.table.turn, sight)
        if count_bits(sight.legal) != 1:
            return sight.legal != 0
        play(game, lowest_bit(sight.legal))
    return False


@rule
def play_out(game: State, action: int, styles: int) -> float:
    """Take the action, let scripts finish the game, and return the acting team's score."""
    table, sight = game.board.table, scratch_sight()
    team = game.board.seats[table.turn].team
    while play_to_choice(game, action, sight):
        action = made_legal(sight, choose_action(sight, styles >> 3 * table.turn & 7, 0), 0)
    return score(game.board, team)
