"""Claims, pledges and deals."""

from zombi_env.agents.bots.scripted.ballots import best_candidate, candidate_worth
from zombi_env.agents.bots.scripted.base import lead_and_duel, my_team, name_seat_or_pass
from zombi_env.agents.bots.scripted.style import Style, keeps_pledges, talks_honestly, traitors
from zombi_env.compiled import (
    NONE,
    Action,
    Ledger,
    Phase,
    Room,
    Sight,
    Step,
    Terms,
    Vote,
    candidates,
    card_room,
    has,
    legal_seats,
    members,
    rule,
)

# How much of a candidate's worth it gives up for these terms.
TRUCE_WORTH = 0.7
CARD_WORTH = 1.1


@rule
def claim_card(sight: Sight, style: int) -> int:
    """As the scout, name the true card. The liar names one of another room, but whispers truly."""
    card = sight.table.forecast
    if style == Style.LIAR and sight.table.phase == Phase.CLAIM:
        card = 3 if card_room(card) == Room.HALL else 6
    return Action.CARD_1 + card - 1 if sight.table.forecast else Action.PASS


@rule
def candidate_to_pledge(sight: Sight, style: int) -> int:
    """Return the candidate that it means to vote for. The liar names its second choice."""
    among = legal_seats(sight)
    choice = best_candidate(sight, style, among)
    decoys = among & ~(1 << choice)
    if sight.table.vote == Vote.VICTIM:
        decoys &= ~my_team(sight)
    return best_candidate(sight, style, decoys) if style == Style.LIAR and decoys else choice


@rule
def can_bribe(sight: Sight, style: int, seat: int) -> bool:
    """Return whether it has ammo that it cannot fire, and is in a room with that seat."""
    table = sight.table
    near = sight.seats[seat].room == sight.seats[table.me].room
    return style != Style.LIAR and near and table.ammo > 0 and not table.weapons


@rule
def deal_partner(sight: Sight, style: int) -> int:
    """Return whom to offer a deal: a teammate who pledged otherwise, the best ally, or NONE."""
    table, team = sight.table, my_team(sight)
    choice, victim = table.draft.choice, table.vote == Vote.VICTIM
    if has(team, choice) == victim:
        return NONE
    among, running = legal_seats(sight) & ~traitors(sight, style), candidates(sight)
    best, most = NONE, 0
    for seat in range(table.players):
        row = sight.seats[seat]
        if not has(among, seat) or not keeps_pledges(sight, style, seat):
            continue
        worth = 20 - 2 * row.team_size + min(row.ledger[Ledger.OTHER_DEALS_KEPT], 1)
        if row.teammate:
            strayed = row.pledge != NONE and row.pledge != choice
            worth = 30 if strayed and table.places == 1 and talks_honestly(style) else 0
        elif victim:
            worth = 0 if row.team == sight.seats[choice].team else worth
        elif row.pledge == choice:
            worth = 0
        elif running & members(sight, row.team):
            wanted = table.vote == Vote.ATTIC and lead_and_duel(sight)[0] <= 0
            worth = worth - 10 if wanted and can_bribe(sight, style, seat) else 0
        if worth > most:
            best, most = seat, worth
    return best


@rule
def deal_terms(sight: Sight, style: int) -> int:
    """Offer a truce in a victim vote, ammo to a rival applicant, or else a plain request."""
    to = sight.seats[sight.table.draft.to]
    if sight.table.vote == Vote.VICTIM and has(sight.legal, Action.TRUCE):
        return Action.TRUCE
    rival = not to.teammate and candidates(sight) & members(sight, to.team) != 0
    return Action.AMMO if rival and can_bribe(sight, style, to.seat) else Action.REQUEST


@rule
def candidates_owed_by_deals(sight: Sight) -> int:
    """Return the set of candidates that deals bind teammates to vote for."""
    found = 0
    for seat in range(sight.table.players):
        row = sight.seats[seat]
        if row.teammate and row.committed and row.pledge != NONE:
            found |= 1 << row.pledge
    return found


@rule
def accepts_offer(sight: Sight, style: int) -> bool:
    """Return whether to take the deal: it must spare the team, and be worth a change of vote."""
    table, team, running = sight.table, my_team(sight), candidates(sight)
    choice, victim = table.offer_choice, table.vote == Vote.VICTIM
    if choice == NONE or table.offer_from == NONE or not running:  # only under house rules
        return False
    if style == Style.LIAR:
        return not table.binding or not (victim and has(team, choice))
    if victim and has(team, choice):
        return False
    if style == Style.TRUSTING or has(team, table.offer_from):
        return True
    if has(traitors(sight, style), table.offer_from):
        return False
    if not victim and has(team, choice):
        return table.places == 1 or best_candidate(sight, style, running) == choice
    sweetener = CARD_WORTH if table.offer_terms <= Terms.AMMO else 0.0
    if not victim and running & team:  # a card buys its vote, but never for the leader
        behind = sight.seats[choice].team_size <= sight.seats[table.me].team_size
        return sweetener > 0 and behind and table.vote == Vote.ATTIC
    if table.offer_terms == Terms.TRUCE and keeps_pledges(sight, style, table.offer_from):
        sweetener = TRUCE_WORTH
    mine = sight.seats[table.me].team
    plan = best_candidate(sight, style, running)
    if has(candidates_owed_by_deals(sight), plan) or (victim and has(traitors(sight, style), plan)):
        return plan == choice
    return candidate_worth(sight, mine, choice) + sweetener >= candidate_worth(sight, mine, plan)


@rule
def candidate_to_vote_for(sight: Sight, style: int) -> int:
    """Return its pledge, if it is honest and has made one, or else the best candidate."""
    among, word = legal_seats(sight), sight.seats[sight.table.me].pledge
    if talks_honestly(style) and word != NONE and has(among, word):
        return word
    return best_candidate(sight, style, among)


@rule
def talk_action(sight: Sight, style: int) -> int:
    """Answer an offer, claim a card, pledge, or take the next step of an offer."""
    phase, step = sight.table.phase, sight.table.draft.step
    if phase == Phase.ANSWER:
        return Action.ACCEPT if accepts_offer(sight, style) else Action.PASS
    if phase != Phase.TALK:
        return claim_card(sight, style)
    if step == Step.OFFER_TO:
        return name_seat_or_pass(sight, deal_partner(sight, style))
    if step == Step.TERMS:
        return deal_terms(sight, style)
    if not legal_seats(sight):
        return Action.PASS
    return name_seat_or_pass(sight, candidate_to_pledge(sight, style))
