"""Bots as users write them. Worker processes import them from here."""

import contextlib
import os
import random
import sys
import time

from zombi_env import Move
from zombi_env.agents import load
from zombi_env.agents.bots.scripted.bloc import Bloc


class First:
    def act(self, view):
        return view.legal_moves[0]


class Noisy:
    """It prints, draws from the shared generator, and takes the view's list apart."""

    def act(self, view):
        if view.question.type == "claim":
            print("thinking")
        random.shuffle(view.legal_moves)
        return view.legal_moves.pop()


class GivesDict:
    def act(self, view):
        return view.legal_moves[0].model_dump()


class ViewedBloc:
    def __init__(self):
        self.act = load("bloc", 0).act


class Echo(First):
    """It pledges and votes as the first teammate to have pledged, and flees a claimed room."""

    def act(self, view):
        team, asked = view.players[view.seat].team, view.question.type
        if asked == "claim":
            return Move(type="claim", card=view.forecast)
        if asked == "apply":
            claim = view.talk.claim if view.talk else None
            if claim:
                return Move(type="apply", room="basement" if claim > 3 else "hall")
            return Move(type="apply", room="attic" if view.seat < 2 else "hall")
        if asked not in ("talk", "vote"):
            return super().act(view)
        pledges = enumerate(view.talk.pledges if view.talk else [])
        heard = [
            choice
            for seat, choice in pledges
            if choice is not None and seat != view.seat and view.players[seat].team == team
        ]
        choice = heard[0] if heard else view.question.candidates[0]
        move = Move(type="pledge" if asked == "talk" else "vote", choice=choice)
        return move if move in view.legal_moves else super().act(view)


class Raises(First):
    """It fails in the games where seat 0 is its own."""

    def act(self, view):
        return self.fail(view) if view.seat == 0 else super().act(view)

    def fail(self, view):
        raise RuntimeError("<script>alert(1)</script>\x1b[2J")


class Exits(Raises):
    def fail(self, view):
        sys.exit(3)


class Illegal(Raises):
    def fail(self, view):
        view.legal_moves.append(Move(type="accept"))
        return Move(type="accept")


class Mute(Raises):
    def fail(self, view):
        return None


class Hangs(Raises):
    def fail(self, view):
        while True:
            with contextlib.suppress(BaseException):
                time.sleep(60)


class Crashes(Raises):
    def fail(self, view):
        os._exit(7)


class Overridden(Bloc):
    def act(self, view):
        raise RuntimeError("my own act")
