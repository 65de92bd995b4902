"""The ladder of scripts: one way to play the game, in six characters."""

from zombi_env.agents.bots.scripted.ballots import extra_votes, seat_to_block
from zombi_env.agents.bots.scripted.base import Script, allowed
from zombi_env.agents.bots.scripted.hands import card_to_give, keep, share, use_window
from zombi_env.agents.bots.scripted.rooms import apply, haunt
from zombi_env.agents.bots.scripted.speech import accepts, ballot, claim, listener, pledge, terms
from zombi_env.agents.bots.scripted.style import Style, talks
from zombi_env.arrays import Bytes, Ints
from zombi_env.compiled import (
    NONE,
    Action,
    Phase,
    Sight,
    Step,
    as_sight,
    entry,
    legal_seats,
    rule,
    seat_action,
    spend_action,
)


@rule
def naming(sight: Sight, seat: int) -> int:
    return Action.PASS if seat == NONE else seat_action(sight, seat)


@rule
def talk(sight: Sight, style: int) -> int:
    phase, step = sight.table.phase, sight.table.draft.step
    if phase == Phase.ANSWER:
        return Action.ACCEPT if accepts(sight, style) else Action.PASS
    if phase != Phase.TALK:
        return claim(sight, style)
    if step == Step.OFFER_TO:
        return naming(sight, listener(sight, style))
    if step == Step.TERMS:
        return terms(sight, style)
    return naming(sight, pledge(sight, style)) if legal_seats(sight) else Action.PASS


@rule
def wish(sight: Sight, style: int) -> int:
    phase, step = sight.table.phase, sight.table.draft.step
    if step == Step.CARD:
        return card_to_give(sight)
    if step == Step.EXTRA:
        return spend_action(sight, extra_votes(sight, style))
    if phase == Phase.VOTE:
        return naming(sight, ballot(sight, style))
    if phase == Phase.BLOCK:
        return naming(sight, seat_to_block(sight, style, legal_seats(sight)))
    if phase == Phase.APPLY:
        return apply(sight, style)
    if phase == Phase.WINDOW:
        return use_window(sight, style)
    if phase == Phase.HAUNT:
        return haunt(sight)
    if phase == Phase.KEEP:
        return keep(sight)
    if phase == Phase.SHARE:
        return share(sight)
    return talk(sight, style) if talks(style) else Action.PASS


@rule
def ladder_action(sight: Sight, style: int, key: int) -> int:
    return allowed(sight, wish(sight, style), key)


@entry
def play_ladder(sights: Bytes, style: int, keys: Ints, actions: Ints) -> None:
    for index in range(len(sights)):
        actions[index] = ladder_action(as_sight(sights[index]), style, int(keys[index]))


class Tactician(Script):
    """Plays the odds and the votes, and never says a word."""

    _style = Style.TACTICIAN

    def _play(self, sights: Bytes, keys: Ints, actions: Ints) -> None:
        play_ladder(sights, int(self._style), keys, actions)


class Diplomat(Tactician):
    """Speaks truly, follows its teammates, deals against the leader and punishes betrayal."""

    _style = Style.DIPLOMAT


class Liar(Tactician):
    """Makes false claims and pledges, takes every bribe, and votes as it pleases."""

    _style = Style.LIAR


class Trusting(Tactician):
    """A diplomat that believes everyone, takes every deal that spares its team, and forgives."""

    _style = Style.TRUSTING


class Staller(Tactician):
    """Never leaves the hall, and prevents every meal that it can, so that the game drags on."""

    _style = Style.STALLER


class Martyr(Tactician):
    """Seeks the deadliest room, and votes to be eaten."""

    _style = Style.MARTYR
