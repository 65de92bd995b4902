"""The ladder of scripts: one strategy, played in six styles from `tactician` to `martyr`."""

from zombi_env.agents.bots.scripted.ballots import extra_votes, seat_to_block
from zombi_env.agents.bots.scripted.base import (
    Script,
    card_to_keep,
    compile_batch_loop,
    name_seat_or_pass,
)
from zombi_env.agents.bots.scripted.hands import card_to_give, share_search_card, shoot_or_give
from zombi_env.agents.bots.scripted.rooms import apply_for_room, haunt_room
from zombi_env.agents.bots.scripted.speech import candidate_to_vote_for, talk_action
from zombi_env.agents.bots.scripted.style import Style, uses_talk
from zombi_env.compiled import Action, Phase, Sight, Step, legal_seats, rule, spend_action


@rule
def choose_action(sight: Sight, style: int, key: int) -> int:
    phase, step = sight.table.phase, sight.table.draft.step
    if step == Step.CARD:
        return card_to_give(sight)
    if step == Step.EXTRA:
        return spend_action(sight, extra_votes(sight, style))
    if phase == Phase.VOTE:
        return name_seat_or_pass(sight, candidate_to_vote_for(sight, style))
    if phase == Phase.BLOCK:
        return name_seat_or_pass(sight, seat_to_block(sight, style, legal_seats(sight)))
    if phase == Phase.APPLY:
        return apply_for_room(sight, style)
    if phase == Phase.WINDOW:
        return shoot_or_give(sight, style)
    if phase == Phase.HAUNT:
        return haunt_room(sight)
    if phase == Phase.KEEP:
        return card_to_keep(sight)
    if phase == Phase.SHARE:
        return share_search_card(sight)
    return talk_action(sight, style) if uses_talk(style) else Action.PASS


class Tactician(Script):
    """Plays the odds and the votes, and never says a word."""

    _play = compile_batch_loop(__name__)
    _variant = Style.TACTICIAN


class Diplomat(Tactician):
    """Speaks truly, follows its teammates, deals against the leader and punishes betrayal."""

    _variant = Style.DIPLOMAT


class Liar(Tactician):
    """Makes false claims and pledges, takes every bribe, and votes as it pleases."""

    _variant = Style.LIAR


class Trusting(Tactician):
    """A diplomat that believes everyone, takes every deal that spares its team, and forgives."""

    _variant = Style.TRUSTING


class Staller(Tactician):
    """Never leaves the hall, and prevents every meal that it can, so that the game drags on."""

    _variant = Style.STALLER


class Martyr(Tactician):
    """Seeks the deadliest room, and votes to be eaten."""

    _variant = Style.MARTYR
