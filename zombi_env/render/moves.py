"""Moves in words. Text, the terminal's menus and table talk all tell moves apart by `kind_of`."""

from zombi_env.move import Move
from zombi_env.render.words import CARDS, TERMS, Cast, attic_card, count
from zombi_env.views.parts import Voting
from zombi_env.views.view import View

AIMS = {
    "search": "{} as searcher",
    "attic": "{} to get the attic",
    "basement": "{} to get a place in the basement",
    "victim": "{} to be eaten",
}
_PLEDGE, _VOTE = "Pledge to vote for {aim}", "Vote for {aim}"
# By kind, or else by type: the move as one order, then as the steps of a menu if it has several.
ORDERS = {
    "pass window": ("Do nothing more with your cards",),
    "pass talk": ("Say nothing",),
    "pass": ("Stay silent",),
    "keep": ("Keep {card}",),
    "give": ("Give {card} to {to}", "Give a card to {to}", "Give {card}"),
    "shoot": ("Shoot one zombie, for one ammo",),
    "claim": ("Tell everyone that the card sends {card}",),
    "whisper": ("Whisper to your team that the card sends {card}",),
    "apply hall": ("Stay in the hall",),
    "apply": ("Apply for the {room}",),
    "pledge": (_PLEDGE, _PLEDGE, "Offer no deal"),
    "offer": (
        _PLEDGE + ", and ask {to} to do the same, with {terms}",
        _PLEDGE,
        "Ask {to} to vote the same way",
        "Offer {terms}",
    ),
    "accept": ("Accept the offer",),
    "decline": ("Decline the offer",),
    "vote": (_VOTE, _VOTE, "Spend no ammo"),
    "vote extra": (
        _VOTE + ", spending {extra} ammo on {votes}",
        _VOTE,
        "Spend {extra} ammo on extra votes",
    ),
    "block": ("Block {choice}",),
    "haunt outside": ("Stay outside",),
    "haunt": ("Haunt the {room}",),
}


def kind_of(move: Move, view: View) -> str:
    """The move's type, then what sets its wording apart, as in "offer truce" or "pass claim"."""
    details = {
        "pass": view.question and view.question.type,
        "claim": move.card,
        "whisper": move.card,
        "vote": move.extra and "extra",
        "block": move.choice is None and "nobody",
        "haunt": move.room or "outside",
    }
    detail = details.get(move.type, move.room or move.terms)
    return f"{move.type} {detail}" if detail else move.type


class Wording:
    """A view's moves in English, addressed to its seat."""

    def __init__(self, view: View) -> None:
        self._view = view
        self.cast = Cast([player.name for player in view.players], view.seat)

    def aim(self, choice: int | None) -> str:
        """What a ballot for this seat is meant to do."""
        question = self._view.question
        who = "yourself" if choice == self._view.seat else self.cast.name(choice)
        return AIMS[question.kind].format(who) if isinstance(question, Voting) else who

    def order(self, move: Move) -> str:
        """Return the move as one imperative sentence."""
        return self._phrases(move)[0]

    def steps(self, move: Move) -> list[str]:
        """Return the labels of the menu steps by which a player picks the move."""
        order, *steps = self._phrases(move)
        return steps or [order]

    def _phrases(self, move: Move) -> list[str]:
        """Return the move's entry in ORDERS with its blanks filled: the order, then any steps."""
        fields = {
            "aim": self.aim(move.choice),
            "choice": self.cast.name(move.choice),
            "to": self.cast.name(move.to),
            "terms": move.terms and TERMS[move.terms],
            "card": attic_card(move.card) if isinstance(move.card, int) else CARDS[move.card],
            "room": move.room,
            "extra": move.extra,
            "votes": count(move.extra, "extra vote"),
        }
        phrases = ORDERS.get(kind_of(move, self._view)) or ORDERS[move.type]
        return [phrase.format_map(fields) for phrase in phrases]
