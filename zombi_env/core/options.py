"""`Rules` as the engine keeps them."""

from zombi_env.compiled import State, Talk
from zombi_env.engine.state import Board
from zombi_env.rules import Rules


def write_rules(board: Board, rules: Rules) -> None:
    house, table = board.house, board.table
    house.sealed_applications = rules.applications == "sealed"
    house.tied_revote, house.no_ledger = rules.revote == "tied", not rules.ledger
    table.players, table.teams = rules.players, len(rules.teams)
    table.sealed, table.binding = rules.ballots == "sealed", rules.binding
    table.talk, table.talk_rounds = Talk[rules.talk.upper()], rules.talk_rounds
    table.majority = rules.victory == "majority"
    table.drawn_down = rules.attic_deck == "drawn_down"


def write_options(game: State, rules: Rules) -> None:
    write_rules(game.board, rules)
    game.drawn_seating = rules.seating == "drawn"
    game.team_sizes[: len(rules.teams)] = rules.teams
    game.tally.max_days = rules.max_days
