"""A seat's traits, which last for its game, and the chance in what it does."""

from zombi_env.compiled import Code, Sight, below, mix, rule, survivors

GRADES = 1 << 15
BLAMELESS = 0.4  # the share of people without a given vice
FEWEST_SLIPS, MOST_SLIPS = 0.005, 0.1  # per action


class Trait(Code):
    STYLE = 0  # its way of choosing a room
    FAVOURITE = 1  # the room that it likes
    CAUTION = 2  # how much danger weighs against whim
    GREED = 3  # for cards
    CURIOSITY = 4  # for the attic card
    WATCHFULNESS = 5  # of others' habits and of the ledger
    CREDULITY = 6
    CONFORMITY = 7  # going along with others' votes
    CHATTINESS = 8
    HAGGLING = 9
    SPITE = 10
    GRATITUDE = 11
    CARELESSNESS = 12
    LYING = 13
    FAITHLESSNESS = 14  # to pledges and truces
    SELFISHNESS = 15
    THRIFT = 16  # with ammo
    MERCY = 17
    WHIM = 18  # in ballots
    IDOL = 19  # the seat that it looks up to
    LIKING = 20  # and on: its first impression of each seat


@rule
def unit(key: int, index: int) -> float:
    """A number between 0 and 1, fixed by the key and the index."""
    return (below(mix(key, index), GRADES) + 0.5) / GRADES


@rule
def level(temperament: int, trait: int) -> float:
    """A trait from 0 to 1, spread evenly."""
    return unit(temperament, trait)


@rule
def vice(temperament: int, trait: int) -> float:
    """A trait from 0 to 1 that many lack, and few have strongly."""
    return (max(0.0, level(temperament, trait) - BLAMELESS) / (1 - BLAMELESS)) ** 2


@rule
def slips(temperament: int, key: int) -> bool:
    """Whether its attention wanders for this action."""
    rate = max(FEWEST_SLIPS, MOST_SLIPS * vice(temperament, Trait.CARELESSNESS))
    return unit(mix(key, Trait.CARELESSNESS), Trait.LIKING) < rate


@rule
def mood(sight: Sight, temperament: int) -> int:
    """A key that lasts through one vote or window, so that its actions there agree."""
    table = sight.table
    moment = (table.day * 8 + table.vote) * 8 + table.room + 1
    return mix(mix(temperament, survivors(sight) << 8), moment)
