"""A whole game from one seat's view."""

import numpy as np

from zombi_env.arrays import Bytes
from zombi_env.compiled import NONE, Phase, Sight, Terms, as_sight, as_state
from zombi_env.core.games import Core, write_options
from zombi_env.engine.codes import MOST
from zombi_env.engine.redraw import redraw_game
from zombi_env.engine.state import STATE_BYTES
from zombi_env.errors import ZombiError
from zombi_env.rules import Rules, make_rules
from zombi_env.views.checks import check_playable, require
from zombi_env.views.parts import Voting
from zombi_env.views.to_sight import ledger_counts, to_sight
from zombi_env.views.view import View


def _assume_rules(view: View) -> Rules:
    """Guess the rules of a view that has none: the defaults, or open ballots if it shows any."""
    teams = [player.team for player in view.players]
    ballots = view.question.ballots if isinstance(view.question, Voting) else []
    in_sight = any(ballot.seat != view.seat for ballot in ballots)
    rules = Rules(players=max(len(teams), 6), ballots="open" if in_sight else "sealed")
    return rules.model_copy(update={"teams": tuple(map(teams.count, range(max(teams) + 1)))})


def _fill_missing_parts(view: View, sight: Sight, rules: Rules) -> None:
    """Fill in the sight where the view leaves a part out, and raise if its parts then clash."""
    table, rows = sight.table, sight.seats[: rules.players]
    table.knows[:] = [1] * len(table.knows)
    if not view.history:
        table.day, table.days_left = 1, min(rules.max_days - 1, MOST)
        table.horde = 6 if table.night or table.phase == Phase.HAUNT else 0
    if not view.order:
        table.first = max(table.turn, 0)
    talking = table.phase in (Phase.TALK, Phase.ANSWER)
    table.lap = max(table.lap, 1) if talking or table.phase == Phase.WINDOW else 0
    for row in rows:
        row.order = (row.seat - table.first) % rules.players
        row.voted = row.voter and not talking and (row.voted or row.ballot >= 0)
        require(table.sealed or not row.voted or row.ballot >= 0, "question.ballots", "lacks one")
    require(table.turn < 0 or not rows[table.turn].voted, "order.voted", "names the seat asked")

    if table.phase == Phase.ANSWER:
        speaker = rows[table.offer_from]
        if speaker.pledge == NONE:
            speaker.pledge = table.offer_choice
            rows[table.offer_choice].pledges += 1
        require(
            speaker.pledge == table.offer_choice, "talk.pledges", "an offer pledges its speaker"
        )
        require(not rows[table.turn].committed, "talk.deals", "a committed seat gets no offer")
    if table.offer_terms in (Terms.WEAPON, Terms.AMMO):
        speaker, weapon = rows[table.offer_from], table.offer_terms == Terms.WEAPON
        if not view.cards:
            speaker.weapons_shown, speaker.ammo_shown = weapon, not weapon
            speaker.cards = max(speaker.cards, 1)
        held = speaker.weapons_shown if weapon else speaker.ammo_shown
        if speaker.seat == table.me:
            held = held and (table.weapons if weapon else table.ammo)
        require(held, "question.offer.terms", "the speaker has not shown that card")
    if not view.cards:
        placed = table.searching + sum(row.cards + row.ammo_spent for row in rows)
        table.deck = max(rules.players // 2 + 2 * rules.players - placed, 0)


def _check_parts_agree(view: View, sight: Sight, rules: Rules) -> None:
    """Refuse parts that are each possible, but would lead to an impossible game together."""
    table, own = sight.table, sight.seats[view.seat]
    in_time = not view.history or view.history.day <= rules.max_days
    require(in_time, "history.day", f"the last day is {rules.max_days}")
    holds = own.weapons_shown <= table.weapons and own.ammo_shown <= table.ammo
    require(holds, "hand", "lacks a card that the viewer has shown")
    for seat, player in enumerate(view.players):
        fresh = player.alive or not player.applied or table.night or table.phase == Phase.OVER
        require(fresh, f"players.{seat}.applied", "a player-zombie does not apply")
        early = player.admitted and table.phase == Phase.APPLY
        require(not early, f"players.{seat}.admitted", "the doors open after the last application")
    early = table.phase == Phase.BLOCK and any(row.blocked for row in sight.seats)
    require(not early, "question.blocked", "the block is still to be chosen")


def _undealt_game(view: View, rules: Rules) -> Bytes:
    """Return a blank game's bytes with the rules, day, zombie counts and ledger, for `redraw`."""
    row = np.zeros(STATE_BYTES, np.int8)
    game = as_state(row)
    write_options(game, rules)
    game.tally.day = view.history.day if view.history else 1
    game.tally.zombies[:] = [count for _, count in view.zombies]
    counts = [count for line in view.ledger or () for count in ledger_counts(line)]
    game.tally.ledger[: len(counts)] = counts
    return row


def resample(view: View, seeds: list[int]) -> Core:
    """One game for each seed, all giving this view. Finished games do not restart."""
    try:
        rules = view.rules or _assume_rules(view)
        view = view.model_copy(update={"rules": rules})
        check_playable(view)
        sight = to_sight(view)
        _fill_missing_parts(view, as_sight(sight), rules)
        _check_parts_agree(view, as_sight(sight), rules)
        core = Core(make_rules(rules), seeds)
        core.rows[:] = _undealt_game(view, rules)
        for game, seed in zip(core.rows, seeds, strict=True):
            require(redraw_game(game, sight, seed), "cards", "more cards than the game has")
    except ValueError as problem:
        raise ZombiError(f"no game gives this view: {problem}") from None
    core.refresh()
    return core
