"""The seam between the engine and compiled code outside it: bots, measures and the trainer.

It is private to the project. A new version of the game has only these names to carry over.

- Decorators: `entry` for a function that Python calls, and `rule` for one that only entries and
  rules call. Neither may allocate. `struct`, `reader` and `maker` give records over plain bytes.
- Records: a `Sight` is what one seat knows, and all that a bot may read. A `State` has every
  secret, and is for measures and critics. `look` and `hinder` make the first from the second.
- Lanes: floats in vector registers, for the layers of networks.
- Codes: the game's words as numbers, such as `Phase.VOTE` and `Action.PASS`.
- Questions about a sight, such as `survivors` and `legal_seats`. A set of seats or of actions is
  an integer with a bit for each.
"""

from zombi_env.engine.actions import (
    ATTIC_CARDS,
    PASS,
    extend,
    legal_actions,
    legal_seats,
    seat_action,
    seat_actions,
    spend_action,
)
from zombi_env.engine.board import (
    any_of,
    applicants,
    bonded,
    candidates,
    card_room,
    has,
    in_room,
    members,
    protected,
    score,
    survivors,
    survivors_in,
    voters,
)
from zombi_env.engine.chance import Purpose, below, mix
from zombi_env.engine.codes import (
    MAX_PLAYERS,
    NOBODY,
    NONE,
    Action,
    Bond,
    Card,
    Ledger,
    Log,
    Part,
    Phase,
    Room,
    Step,
    Talk,
    Terms,
    Vote,
)
from zombi_env.engine.day import draw_attic_card
from zombi_env.engine.drafts import read_sights
from zombi_env.engine.jit.decorators import Code, entry, inlined, rule
from zombi_env.engine.jit.lanes import (
    LANES,
    add_scaled,
    dot_lanes,
    load_lanes,
    nonzero_lanes,
    store_lanes,
    where_positive,
)
from zombi_env.engine.jit.primitives import clear_bytes, copy_bytes, count_bits, lowest_bit
from zombi_env.engine.jit.structs import Int8, Int32, Int64, maker, reader, struct
from zombi_env.engine.promises import strays, truces_broken
from zombi_env.engine.secrecy.handicaps import NO_PLEDGES, UNTOLD, Handicap, hinder
from zombi_env.engine.secrecy.positions import look
from zombi_env.engine.secrecy.scrambling import SCRAMBLED, scramble
from zombi_env.engine.state import (
    BOARD_BYTES,
    Habits,
    LogEntry,
    Seat,
    Sight,
    State,
    action_count,
    as_sight,
    as_state,
    observation_size,
    scratch_sight,
)
from zombi_env.engine.talk import set_pledge
