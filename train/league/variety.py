"""What makes training's tables differ: other options, and other bots' whims."""

from typing import Any

from zombi_env.arrays import Bytes, Ints
from zombi_env.compiled import Action, Phase, Purpose, as_state, below, entry, mix
from zombi_env.rules import Rules
from zombi_env.train.league.matchmaking import LEARNER
from zombi_env.train.settings.config import Config

# Each option's values, listed in proportion to how often a variant game has them.
VARIANTS: dict[str, list[Any]] = {
    "talk": ["public", "none", "whispers"],
    "talk_rounds": [1, 1, 1, 1, 1, 2, 2, 3],
    "ballots": ["sealed", "sealed", "open"],
    "binding": [False, False, False, True],
    "victory": ["plurality"] * 4 + ["majority"],
    "attic_deck": ["reshuffled"] * 3 + ["drawn_down"],
    "applications": ["open", "open", "sealed"],
    "revote": ["all", "all", "tied"],
    "ledger": [True] * 5 + [False],
}
# The same for the games of `tables.frontends`.
FRONTENDS: dict[str, list[Any]] = {
    "applications": ["sealed", "open"],
    "ballots": ["sealed"] * 3 + ["open"] * 2,
    "revote": ["all", "all", "tied"],
    "ledger": [True] * 3 + [False],
    "talk": ["public"] * 3 + ["none"] * 2 + ["whispers"],
    "attic_deck": ["reshuffled"] * 3 + ["drawn_down"],
}
WHIMS = 0, 0, 0, 0, 0, 10, 25, 50  # in those, another bot's seat draws one: its percentage of rooms


def training_rules(config: Config) -> list[Rules]:
    """Return rules that between them have every option's every value in the config's games."""
    shares = (VARIANTS, config.tables.variants), (FRONTENDS, config.tables.frontends)
    drawn = [options for options, share in shares if round(config.tables.games * share)]
    changes = [{name: value} for options in drawn for name in options for value in options[name]]
    tables = config.table_rules()
    return tables + [tables[0].model_copy(update=change) for change in changes]


@entry
def add_whims(games: Bytes, which: Ints, seating: Ints, actions: Ints) -> None:
    """In these games, send other bots on a whim to their seat's favourite room, or to any."""
    for index in which:
        game = as_state(games[index])
        seat = game.board.table.turn
        if game.board.table.phase == Phase.APPLY and seating[index, seat] != LEARNER:
            own = mix(mix(game.seed, Purpose.WHIM), seat)
            today = mix(mix(own, 0), game.tally.day)
            if below(today, 100) < WHIMS[below(own, len(WHIMS))]:
                source = own if below(mix(today, 0), 2) else today
                actions[index] = Action.HALL + below(mix(source, 1), 3)
