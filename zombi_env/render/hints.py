"""What a learner should know of a move. A hint may use the seat's secrets: it is for that seat."""

from zombi_env.move import Move, card_goes_to
from zombi_env.render.moves import kind_of
from zombi_env.render.table_talk import Language, Speaker, grievance_in, lines_in
from zombi_env.views.parts import AnswerQuestion
from zombi_env.views.view import View


def room_risks(view: View) -> dict[str, tuple[int, int]]:
    """For each room: the cards that would outnumber it tonight, and the cards that may come.

    It supposes that the attic and the basement fill, and that no shot is fired.
    """
    alive = sum(player.alive for player in view.players)
    used = set(view.history.used) if view.history else set()
    cards = [view.forecast] if view.forecast else sorted(set(range(1, 7)) - used) or range(1, 7)
    risks = {}
    for room, zombies in view.zombies:
        # The viewer comes first, and somebody stays in the hall unless too few are left.
        crowds, left = dict.fromkeys(("hall", "basement", "attic"), 0) | {room: 1}, alive - 1
        for other, most in ("hall", 1), ("basement", 3), ("attic", 1), ("hall", alive):
            left -= (more := min(max(most - crowds[other], 0), left))
            crowds[other] += more
        crowd = crowds.pop(room)
        spare = crowd - zombies - (crowd > max(crowds.values()))
        risks[room] = sum(card * (card_goes_to(card) == room) > spare for card in cards), len(cards)
    return risks


def hint(view: View, move: Move, language: Language) -> str:
    """Return advice on a move for a beginner, in the given language."""
    kind, question, fields = kind_of(move, view), view.question, {}
    pledge = view.talk.pledges[view.seat] if view.talk and view.talk.pledges else None
    if move.type == "keep":
        kind = f"keep {move.card}"
    if move.type == "claim" and view.forecast:
        kind = "claim true" if move.card == view.forecast else "claim false"
    if move.type == "vote" and pledge is not None:
        kind = "vote kept" if move.choice == pledge else "vote broken"
    keys = [kind if f"hint {kind}" in lines_in(language) else move.type]
    if move.type == "apply" and move.room:
        keys.append("risk")
        fields["bad"], fields["cards"] = room_risks(view)[move.room]
    terms = question.offer.terms if isinstance(question, AnswerQuestion) else move.terms
    keys += ["truce"] * (terms == "truce" and move.type != "decline") + ["extra"] * bool(move.extra)
    if move.choice is not None and move.choice != view.seat:
        ours = view.players[move.choice].team == view.players[view.seat].team
        keys.append("ours" if ours else "theirs")
    lines = [*(f"hint {key}" for key in keys), grievance_in(view, move)]
    return Speaker(view, language, 0).say(lines, move, **fields)
