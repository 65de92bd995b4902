"""The game's words as numbers."""

from zombi_env.engine.jit.decorators import Code

MAX_PLAYERS = 16
MAX_TEAMS = 5
NONE = -1
NOBODY = MAX_PLAYERS  # the block vote's extra candidate
MOST = 127  # where counts in an observation stop


class Room(Code):
    HALL = 0
    ATTIC = 1
    BASEMENT = 2
    OUTSIDE = 3


class Card(Code):
    WEAPON = 1
    AMMO = 2


class Terms(Code):
    WEAPON = 1
    AMMO = 2
    REQUEST = 3
    TRUCE = 4


class Talk(Code):
    NONE = 0
    PUBLIC = 1
    WHISPERS = 2


class Vote(Code):
    SEARCH = 1
    ATTIC = 2
    BASEMENT = 3
    VICTIM = 4
    BLOCK = 5


class Phase(Code):
    """The question at hand. One whole move answers it."""

    OVER = 0
    KEEP = 1
    SHARE = 2
    WINDOW = 3
    CLAIM = 4
    WHISPER = 5
    APPLY = 6
    TALK = 7
    ANSWER = 8
    VOTE = 9
    BLOCK = 10
    HAUNT = 11


class Step(Code):
    """How far a move of several actions has come."""

    FIRST = 0
    OFFER_TO = 1
    TERMS = 2
    CARD = 3
    EXTRA = 4


class Action(Code):
    """After SEAT come one action a seat, from one's own round the table, then ammo to spend."""

    PASS = 0
    ACCEPT = 1
    HALL = 2
    ATTIC = 3
    BASEMENT = 4
    CARD_1 = 5
    CARD_2 = 6
    CARD_3 = 7
    CARD_4 = 8
    CARD_5 = 9
    CARD_6 = 10
    WEAPON = 11
    AMMO = 12
    REQUEST = 13
    TRUCE = 14
    SEAT = 15


class Bond(Code):
    """Bits of what stands between one seat and another."""

    DEAL = 1
    TRUCE = 2
    BROKE = 4
    GAVE = 8


class Ledger(Code):
    CLAIMS_TRUE = 0
    CLAIMS_FALSE = 1
    PLEDGES_KEPT = 2
    PLEDGES_BROKEN = 3
    TEAM_DEALS_KEPT = 4
    TEAM_DEALS_BROKEN = 5
    OTHER_DEALS_KEPT = 6
    OTHER_DEALS_BROKEN = 7


class Part(Code):
    """The optional parts of a view."""

    TALK = 0
    LEDGER = 1
    HISTORY = 2
    CARDS = 3
    ORDER = 4


class Task(Code):
    """What the game does next. WAIT means that a seat has been asked, or that it is over."""

    WAIT = 0
    DAWN = 1
    GATHER = 2
    WINDOW_OVER = 3
    APPLY = 4
    DOORS = 5
    CALL_VOTE = 6
    ROUND = 7
    COUNT = 8
    VOTE_OVER = 9
    HORDE = 10
    NEXT_ROOM = 11


class Log(Code):
    """What an event reports. The comments name its fields `seat`, `a`, `b` and `c`."""

    DEAL = 0  # seat
    DAWN = 1  # first seat
    DRAW = 2  # searcher, three cards or 0
    KEEP = 3  # searcher, card
    SEARCH = 4  # searcher, recipient, card given
    FORECAST = 5  # scout, card
    GIVE = 6  # giver, recipient, card
    SHOOT = 7  # seat, room
    CLAIM = 8  # scout, card, whispered
    APPLY = 9  # seat, room
    PLEDGE = 10  # seat, choice, vote kind
    OFFER = 11  # speaker, listener, terms, 1 if it would change the listener's pledge
    ANSWER = 12  # listener, choice, accepted, vote kind
    BLOCK = 13  # survivor or NOBODY, room
    BALLOT = 14  # voter, choice, votes, vote kind
    PROMISES = 15  # voter, pledge kept (1, 0 or NONE), vote kind, set of partners betrayed
    CANDIDATES = 16  # -, places, -, set of candidates
    LOT = 17  # -, -, -, set of those tied
    VOTE = 18  # kind, room, round, set of those chosen
    OCCUPANTS = 19  # -, room, -, set of survivors
    ZOMBIES = 20  # -, room, -, count
    HORDE = 21  # -, card, the extra zombie's room
    HAUNT = 22  # seat, room
    EATEN = 23  # seat, room
    END = 24
