"""What a learner should know of a move. A hint may use the seat's secrets: it is for that seat."""

from zombi_env.move import Move
from zombi_env.render.moves import kind_of
from zombi_env.render.risks import room_risk
from zombi_env.render.table_talk import Language, Speaker, grievance_in, lines_in
from zombi_env.views.parts import AnswerQuestion
from zombi_env.views.view import View, is_bare_truce


def _outnumbered(view: View) -> bool:
    room = view.players[view.seat].room
    crowd = sum(player.alive and player.room == room for player in view.players)
    return getattr(view.question, "night", False) and getattr(view.zombies, room or "hall") > crowd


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
    if kind == "pass window" and _outnumbered(view):
        kind = "pass outnumbered"
    if kind in ("pass talk", "decline") and pledge is not None:
        kind = "pledge stands"
    if move.type == "accept" and is_bare_truce(view):
        kind = "accept bare"
    keys = [kind if f"hint {kind}" in lines_in(language) else move.type]
    if move.type == "apply" and move.room:
        risk = room_risk(view, move.room)
        fields["risk"] = Speaker(view, language, 0).say([risk.line], **risk._asdict())
        keys += [
            "risk",
            *["cards"] * ("cards" in risk.line),
            *[f"{risk.ends} end"] * bool(risk.ends),
        ]
    terms = question.offer.terms if isinstance(question, AnswerQuestion) else move.terms
    keys += ["truce"] * (terms == "truce" and move.type != "decline") + ["extra"] * bool(move.extra)
    if move.choice is not None and move.choice != view.seat:
        ours = view.players[move.choice].team == view.players[view.seat].team
        keys.append("ours" if ours else "theirs")
    lines = [*(f"hint {key}" for key in keys), grievance_in(view, move)]
    return Speaker(view, language, 0).say(lines, move, **fields)
