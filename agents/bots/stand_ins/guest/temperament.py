"""What a seat is like, drawn from the bits that it keeps for its game."""

from zombi_env.compiled import Code, Room, Sight, below, mix, rule, survivors

GRAIN = 1000
MOST_SLIPS = 0.15  # how often the most careless seat is not paying attention


class Trait(Code):
    """Each runs from 0 to 1."""

    HOME = 0  # picks the favourite room
    HABIT = 1  # sticks to that room
    CAUTION = 2  # fears the night more than it wants cards
    COUNTING = 3  # keeps track of who is winning
    TRUST = 4  # believes scouts of other teams
    HONOUR = 5  # tells the truth and keeps its word
    CHATTER = 6  # speaks up
    HAGGLING = 7  # offers deals
    DEFERENCE = 8  # goes along with others
    GRUDGE = 9  # remembers wrongs
    GENEROSITY = 10  # shares cards, returns favours and puts teammates first
    DARING = 11  # spends ammo freely
    CARELESSNESS = 12  # slips, and acts on whims
    WHIM = 13  # no trait: it keys the whims
    LIKING = 14  # the first of one for each seat


@rule
def fraction(key: int, salt: int) -> float:
    return below(mix(key, salt), GRAIN) / GRAIN


@rule
def trait(temperament: int, which: int) -> float:
    return fraction(temperament, which)


@rule
def favourite_room(temperament: int) -> int:
    """Half like to rummage in the basement, and the rest the view or the company."""
    home = trait(temperament, Trait.HOME)
    return Room.BASEMENT if home < 0.5 else Room.ATTIC if home < 0.75 else Room.HALL


@rule
def slyness(temperament: int) -> float:
    """It is 0 for the more honourable half, who never set out to deceive."""
    return max(0.0, 1 - 2 * trait(temperament, Trait.HONOUR))


@rule
def slips(temperament: int, key: int) -> bool:
    return (
        fraction(key, Trait.CARELESSNESS) < MOST_SLIPS * trait(temperament, Trait.CARELESSNESS) ** 2
    )


@rule
def whim(sight: Sight, temperament: int, about: int) -> float:
    """A leaning from -1 to 1 that lasts through a vote, so that words and ballot agree."""
    mood = mix(mix(mix(temperament, Trait.WHIM), sight.table.day), survivors(sight))
    strength = 0.3 + 0.7 * trait(temperament, Trait.CARELESSNESS)
    return (2 * fraction(mix(mood, sight.table.vote), about) - 1) * strength
