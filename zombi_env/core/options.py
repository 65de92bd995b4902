"""`Rules` as the engine keeps them."""

from zombi_env.compiled import State, Talk
from zombi_env.engine.state import Table
from zombi_env.rules import Rules


def write_rules(table: Table, rules: Rules) -> None:
    table.players, table.teams = rules.players, len(rules.teams)
    table.sealed, table.binding = rules.ballots == "sealed", rules.binding
    table.talk, table.talk_rounds = Talk[rules.talk.upper()], rules.talk_rounds
    table.majority = rules.victory == "majority"
    table.drawn_down = rules.attic_deck == "drawn_down"


def write_options(game: State, rules: Rules) -> None:
    write_rules(game.board.table, rules)
    game.drawn_seating = rules.seating == "drawn"
    game.team_sizes[: len(rules.teams)] = rules.teams
    game.tally.max_days = rules.max_days
