"""The `bloc` table of docs/rules.md, read plainly over a view."""


def bloc(view):
    """The move, as a dict. `min` keeps the first of equals, which is the lowest seat."""
    me, players, question = view.players[view.seat], view.players, view.question
    survivors = [seat for seat, player in enumerate(players) if player.alive]
    named = sorted({move.choice for move in view.legal_moves} - {None})

    def ours(seat):
        return players[seat].team == me.team

    def team_size(seat):
        return sum(players[other].team == players[seat].team for other in survivors)

    def inside(room):
        return [seat for seat in survivors if players[seat].room == room]

    def friend(seats):
        return min(filter(ours, seats), default=min(seats, key=team_size))

    def foe(seats):
        return min((s for s in seats if not ours(s)), key=lambda s: -team_size(s), default=None)

    match question.type:
        case "talk" | "claim" | "whisper":
            return {"type": "pass"}
        case "answer":
            return {"type": "decline"}
        case "vote" if question.kind == "victim":
            return {"type": "vote", "choice": named[0] if foe(named) is None else foe(named)}
        case "vote":
            return {"type": "vote", "choice": friend(named)}
        case "block":
            return {"type": "block", "choice": foe(named)}
        case "apply":
            if view.seat == min(filter(ours, survivors)) and view.zombies.attic < 2:
                return {"type": "apply", "room": "attic"}
            return {"type": "apply", "room": "basement" if view.zombies.basement < 4 else "hall"}
        case "keep":
            wanted = ["ammo", "weapon"] if view.hand.weapons else ["weapon", "ammo"]
            return {"type": "keep", "card": min(question.drawn, key=wanted.index)}
        case "share":
            to = friend([seat for seat in inside("basement") if seat != view.seat])
            wanted = ["weapon", "ammo"] if ours(to) else ["ammo", "weapon"]
            return {"type": "give", "to": to, "card": min(question.drawn, key=wanted.index)}
        case "window":
            excess = getattr(view.zombies, me.room) - len(inside(me.room))
            if view.hand.weapons and question.night and 0 < excess <= view.hand.ammo:
                return {"type": "shoot"}
            armed = [s for s in inside(me.room) if ours(s) and view.cards.weapons_shown[s]]
            if armed and not view.hand.weapons:
                return {"type": "give", "to": armed[0], "card": "ammo"}
            return {"type": "pass"}
        case "haunt":
            free = [move.room for move in view.legal_moves]
            for room in ("hall", "basement"):
                if room in free and getattr(view.zombies, room) > len(inside(room)) >= 2:
                    return {"type": "haunt", "room": room}
            return {"type": "haunt"}
