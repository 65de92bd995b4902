"""A bot that answers the kinds of question which a model is not asked."""

from typing import Literal, NamedTuple, TypeAlias

from zombi_env.agents.interface.agent import Agent, Turns
from zombi_env.arrays import Bytes, Ints
from zombi_env.compiled import Phase, Vote, as_sight
from zombi_env.views.parts import Voting
from zombi_env.views.view import View

Kind: TypeAlias = Literal["search", "window", "claim", "apply", "doors", "haunt", "victim"]
_BY_QUESTION = {"keep": "search", "share": "search", "whisper": "claim", "block": "haunt"}
_BY_VOTE = {"attic": "doors", "basement": "doors"}


def _kind(question: str, vote: str) -> str:
    """A vote's talk, answers and ballot are one kind, or a seat could not keep its word."""
    if question in ("talk", "answer", "vote"):
        return _BY_VOTE.get(vote, vote)
    return _BY_QUESTION.get(question, question)


def kind_of_question(view: View) -> str:
    asked = view.question
    return _kind(asked.type, asked.kind if isinstance(asked, Voting) else "") if asked else ""


def kind_in_sight(sight: Bytes) -> str:
    table = as_sight(sight).table
    return _kind(Phase(table.phase).word, Vote(table.vote).word if table.vote else "")


class Delegate(NamedTuple):
    spec: str  # what `load` took
    bot: Agent
    spared: tuple[str, ...]  # the kinds that it leaves to the model

    def takes(self, view: View) -> bool:
        return kind_of_question(view) not in self.spared

    def decide(self, turns: Turns) -> Ints | None:
        """Answer an arena's one turn with its random key, as the bot would alone, if it can."""
        own = self.bot.pure and kind_in_sight(turns.sights[0]) not in self.spared
        return self.bot.decide(turns) if own else None
