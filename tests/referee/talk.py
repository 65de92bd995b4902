"""Pledges, deals, truces and the ledger."""

from tests.referee.table import CARDS


def protected(table, ballot, seat):
    """The candidates whom this seat's truces forbid it to vote for in this ballot."""
    if ballot.kind != "victim":
        return set()
    teams = {table.team[partner] for partner in table.truces[seat]}
    covered = {c for c in ballot.candidates if table.team[c] in teams}
    opposing = {c for c in ballot.candidates if table.team[c] != table.team[seat]}
    if covered and covered == opposing:
        table.paths["truce lapsed"] += 1
        return set()
    return covered


def permitted(table, ballot, seat):
    """The candidates whom this seat may legally vote for."""
    if not table.rules["binding"]:
        return ballot.candidates
    if ballot.committed(seat):
        table.paths["bound by a deal"] += 1
        return [ballot.pledges[seat]]
    forbidden = protected(table, ballot, seat)
    if forbidden:
        table.paths["bound by a truce"] += 1
    return [c for c in ballot.candidates if c not in forbidden]


def discuss(table, ballot):
    if table.rules["talk"] == "none":
        return
    for _ in range(table.rules["talk_rounds"]):
        for seat in ballot.voters:
            move = table.ask(seat, "talk", things_to_say(table, ballot, seat))
            if move["type"] == "pass":
                continue
            ballot.pledges[seat] = move["choice"]
            table.expect("pledge", seat=seat, choice=move["choice"])
            if move["type"] == "offer":
                offer(table, ballot, seat, move["to"], move["choice"], move["terms"])


def things_to_say(table, ballot, seat):
    choices = [ballot.pledges[seat]] if ballot.committed(seat) else ballot.candidates
    legal = [{"type": "pass"}] + [{"type": "pledge", "choice": choice} for choice in choices]
    forbidden = protected(table, ballot, seat)
    for to in ballot.voters:
        if to == seat or ballot.committed(to):
            continue
        sides = {table.team[seat], table.team[to]}
        cards = [c for c in CARDS if table.hands[seat][c] and table.room[seat] == table.room[to]]
        for choice in choices:
            if choice in forbidden:
                continue
            terms = ["request", *cards]
            if len(sides) == 2 and not (ballot.kind == "victim" and table.team[choice] in sides):
                terms.append("truce")
            legal += [{"type": "offer", "choice": choice, "to": to, "terms": t} for t in terms]
    return legal


def offer(table, ballot, seat, to, choice, terms):
    if terms == "weapon":
        table.show_weapon(seat)
    legal = [{"type": "decline"}]
    if choice in protected(table, ballot, to):
        table.paths["had to decline"] += 1
    else:
        legal.append({"type": "accept"})
    accepted = table.ask(to, "answer", legal)["type"] == "accept"
    table.expect("offer", seat=seat, to=to, choice=choice, terms=terms, accepted=accepted)
    if not accepted:
        return

    table.paths[f"deal for {terms}"] += 1
    if ballot.committed(seat):
        table.paths["second deal in a round"] += 1
    ballot.pledges[to] = choice
    ballot.deals.add(frozenset((seat, to)))
    if terms == "truce":
        table.truces[seat].add(to)
        table.truces[to].add(seat)
    if terms in CARDS:
        table.hand_over(seat, to, terms)
    if terms == "weapon":
        table.shown[seat] -= 1
        table.shown[to] += 1


def settle(table, ballot):
    """Enter a revealed round in the ledger."""
    for cast in ballot.cast:
        seat, choice = cast["seat"], cast["choice"]
        ledger = table.ledger[seat]
        strayed = seat in ballot.pledges and ballot.pledges[seat] != choice
        if seat in ballot.pledges:
            ledger["pledges_broken" if strayed else "pledges_kept"] += 1
        in_breach = choice in protected(table, ballot, seat)
        for other in table.seats:
            dealt = frozenset((seat, other)) in ballot.deals
            broke_truce = (
                in_breach
                and other in table.truces[seat]
                and table.team[other] == table.team[choice]
            )
            side = "team" if table.team[other] == table.team[seat] else "other"
            if broke_truce or (dealt and strayed):
                ledger[f"{side}_deals_broken"] += 1
                table.betrayed[seat].add(other)
            elif dealt:
                ledger[f"{side}_deals_kept"] += 1
            if broke_truce:
                table.paths["truce and deal broken at once" if dealt else "truce broken"] += 1
                if other not in table.room:
                    table.paths["truce with the eaten broken"] += 1
