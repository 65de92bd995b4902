"""What a text or a picture shows: the public table, and the secrets that its reader may see."""

from dataclasses import dataclass
from typing import Self

from zombi_env.compiled import NONE
from zombi_env.game import Game
from zombi_env.render.words import Cast, vote_name
from zombi_env.views.from_sight import CARDS, seat_or_null
from zombi_env.views.parts import Ballot, Hand, SearchQuestion, Voting, WindowQuestion
from zombi_env.views.view import View


@dataclass(frozen=True)
class Scene:
    """Read only public facts from `view`: from above it is just any seat's."""

    view: View
    cast: Cast
    hands: dict[int, Hand]
    forecast: int | None
    whisper: int | None
    drawn: list[str | None]
    ballots: list[Ballot]
    deck: list[str | None] | None = None

    @classmethod
    def from_seat(cls, view: View) -> Self:
        question = view.question
        return cls(
            view=view,
            cast=Cast([player.name for player in view.players], view.seat),
            hands={view.seat: view.hand},
            forecast=view.forecast,
            whisper=view.talk.whisper if view.talk else None,
            drawn=list(question.drawn) if isinstance(question, SearchQuestion) else [],
            ballots=question.ballots if isinstance(question, Voting) else [],
        )

    @classmethod
    def from_above(cls, game: Game) -> Self:
        view, state = game.view(0), game.core.state()
        secrets = list(enumerate(state.secrets[: game.rules.players]))
        return cls(
            view=view,
            cast=Cast([player.name for player in view.players], None),
            hands={seat: Hand(weapons=own.weapons, ammo=own.ammo) for seat, own in secrets},
            forecast=state.forecast or None,
            whisper=state.whisper or None,
            drawn=[CARDS[card] for card in state.drawn[: state.board.table.searching]],
            ballots=[
                Ballot(seat=seat, choice=seat_or_null(own.ballot), extra=own.extra)
                for seat, own in secrets
                if own.ballot != NONE
            ],
            deck=[CARDS[card] for card in state.deck[: state.board.table.deck]],
        )

    @property
    def night(self) -> bool:
        question = self.view.question
        if isinstance(question, WindowQuestion):
            return question.night
        return isinstance(question, Voting) and question.kind == "victim"

    @property
    def time(self) -> str:
        if self.view.question is None:
            return "The end"
        day = f" {self.view.history.day}" if self.view.history else ""
        return ("Night" if self.night else "Day") + day

    @property
    def turn(self) -> str:
        """Who must do what, in one sentence."""
        view, question = self.view, self.view.question
        if question is None or view.asked is None:
            return "The game is over, and the survivors evacuate."
        vote = ""
        if isinstance(question, Voting):
            again = question.round == 2 and question.type != "block"
            vote = f"the {vote_name(question.kind, again)}"
        task = {
            "keep": "must keep one card from the search",
            "share": "must give away one card from the search",
            "window": "may shoot, or give cards away",
            "claim": "may say what the attic card is",
            "whisper": "may whisper a claim to teammates",
            "apply": "must pick a room for the night",
            "talk": f"may speak before {vote}",
            "answer": f"must answer an offer before {vote}",
            "vote": f"must cast a ballot in {vote}",
            "block": f"may block a survivor from {vote}",
            "haunt": "may haunt a room",
        }[question.type]
        return f"{self.cast.subject(view.asked)} {task}."

    def seats(self, room: str | None, alive: bool) -> list[int]:
        players = enumerate(self.view.players)
        return [seat for seat, each in players if each.room == room and each.alive == alive]

    def teams(self) -> list[list[int]]:
        sides = [player.team for player in self.view.players]
        return [[s for s, side in enumerate(sides) if side == t] for t in range(max(sides) + 1)]
