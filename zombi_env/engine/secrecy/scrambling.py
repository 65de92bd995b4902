"""Talk that carries nothing: a seat speaks as usual, and every other seat hears noise."""

from zombi_env.arrays import Ints
from zombi_env.engine.actions import PASS
from zombi_env.engine.board import any_of, candidates
from zombi_env.engine.chance import below, mix
from zombi_env.engine.codes import MAX_PLAYERS, NONE, Part, Phase, Talk
from zombi_env.engine.jit.decorators import rule
from zombi_env.engine.jit.primitives import count_bits
from zombi_env.engine.state import Sight
from zombi_env.engine.talk import set_pledge

SCRAMBLED = 1024  # a handicap bit of the speaker's. It changes sights, and not views


@rule
def scramble_speaker(sight: Sight, speaker: int, key: int) -> None:
    """Draw what `speaker` seems to have said. Silence is drawn too, or it could be a signal."""
    table, row, standing = sight.table, sight.seats[speaker], candidates(sight)
    if speaker == table.scout:
        table.claim = below(mix(key, 1), 7)
        if row.teammate and table.talk == Talk.WHISPERS:
            table.whisper = below(mix(key, 2), 7)
    if row.pledge != NONE:
        sight.seats[row.pledge].pledges -= 1
        row.pledge = NONE
    if row.voter and below(mix(key, 3), count_bits(standing) + 1):
        set_pledge(sight, speaker, any_of(standing, mix(key, 4)))


@rule
def scramble(sight: Sight, handicaps: Ints, key: int) -> None:
    """Scramble what the seat hears from those with SCRAMBLED in their handicaps.

    A deal needs both sides to know its terms, so none is struck with such a seat.
    """
    table = sight.table
    for seat in range(table.players):
        if not handicaps[seat] & SCRAMBLED:
            continue
        if table.phase == Phase.ANSWER and (seat == table.me or seat == table.offer_from):
            sight.legal = PASS
        if seat != table.me and table.talk != Talk.NONE and table.knows[Part.TALK]:
            scramble_speaker(sight, seat, mix(key, MAX_PLAYERS + seat))
