"""What is said must be true. Each line's condition is checked here against the game's events."""

import re
from collections import Counter

import pytest

from tests.agents.frontends.service.serving import plain_view
from zombi_env import Game, Move, View
from zombi_env.agents import load
from zombi_env.render.hints import hint
from zombi_env.render.table_talk import is_routine, lines_in, reaction, table_talk

PATTERNS = {
    key: re.compile("|".join(re.sub(r"\\{\w+\\}", r"(?:Seat )?\\d+", re.escape(s)) for s in lines))
    for key, lines in lines_in("en").items()
    if not key.startswith(("hint", "seat"))
}


class Facts:
    """What has happened, from the events alone and without the code that picks the lines."""

    def __init__(self, game, view, move):
        self.view, self.move, self.me, self.events = view, move, view.seat, game.events(view.seat)
        self.teams = [player.team for player in view.players]
        self.mates = {s for s, team in enumerate(self.teams) if team == self.teams[self.me]}
        self.left = Counter(player.team for player in view.players if player.alive)
        self.offer = getattr(view.question, "offer", None)
        self.choice = self.offer.choice if self.offer else move and move.choice
        self.pledges = {}
        for event in self.events:
            if event["type"] == "pledge" or event.get("accepted"):
                self.pledges[event.get("to", event["seat"])] = event["choice"]
            elif event["type"] == "vote" and event["kind"] != "block":
                self.pledges = {}

    def of(self, kind):
        return [event for event in self.events if event["type"] == kind]

    @property
    def target(self):
        return self.offer.seat if self.offer else self.move.choice

    def lied(self):
        cards = {event["day"]: event["card"] for event in self.of("horde")}
        claims = [e for e in self.of("claim") if e["seat"] == self.target and not e["whisper"]]
        return any(cards.get(e["day"], e["card"]) != e["card"] for e in claims)

    def leads(self):
        theirs = self.teams[self.target]
        others = [count for team, count in self.left.items() if team != theirs]
        return self.target not in self.mates and self.left[theirs] > max(others, default=0)

    def betrayed(self):
        return bool(self.mates & set(self.view.ledger[self.target].broke_with))

    def disloyal(self):
        standing = set(self.view.question.candidates) - {self.me}
        if self.view.question.kind == "victim":
            return self.choice in self.mates - {self.me} and bool(standing - self.mates)
        return self.choice not in self.mates and bool(standing & self.mates)

    def own_last_ballot(self):
        ballots = [e for e in self.of("vote") if e["kind"] == "victim"][-1]["ballots"]
        return next((b["choice"] for b in ballots if b["seat"] == self.me), None)

    def spoken_to(self):
        return self.move.type == "decline" or self.move.to == self.target


CONDITIONS = {
    "sealed": lambda f: f.view.rules.ballots == "sealed",
    "vote": lambda f: f.view.rules.ballots == "open" and f.choice != f.me,
    "vote self": lambda f: f.view.rules.ballots == "open" and f.choice == f.me,
    "pass": lambda f: f.me not in f.pledges,
    "pass pledged": lambda f: f.me in f.pledges,
    "offer truce": lambda f: f.move.terms == "truce" and f.move.to != f.choice,
    "ask victim": lambda f: f.move.to == f.choice and f.view.question.kind == "victim",
    "ask favourite": lambda f: f.move.to == f.choice and f.view.question.kind != "victim",
    "because liar": lambda f: f.lied() and not f.spoken_to(),
    "because liar you": lambda f: f.lied() and f.spoken_to(),
    "because leader": lambda f: f.leads() and not f.spoken_to(),
    "because leader you": lambda f: f.leads() and f.spoken_to(),
    "because betrayer": lambda f: f.betrayed() and not f.spoken_to(),
    "because betrayer you": lambda f: f.betrayed() and f.spoken_to(),
    "excuse word": lambda f: f.disloyal() and f.pledges.get(f.me) == f.choice,
    "excuse paid": lambda f: f.disloyal() and f.offer.terms != "request",
    "excuse truce": lambda f: f.disloyal() and f.move.terms == "truce",
    "excuse team": lambda f: f.disloyal() and f.choice in map(f.pledges.get, f.mates - {f.me}),
    "excuse none": lambda f: f.disloyal(),
    "react eaten willing": lambda f: f.own_last_ballot() == f.me,
    "react eaten wronged": lambda f: f.own_last_ballot() != f.me and f.left[f.teams[f.me]] > 0,
    "react lost narrowly": lambda f: max(f.left.values()) == f.left[f.teams[f.me]] + 1,
}


def lines_of_a_game(bot, seed, **rules):
    """Yield each line that is said aloud, with the facts at that moment."""
    game, player = Game(seed=seed, max_days=6, **rules), load(bot, seed)
    while game.result is None:
        view = game.view(game.seat)
        move = player.act(view)
        if hasattr(view.question, "candidates"):
            yield table_talk(view, move, "en", seed)[0], Facts(game, view, move)
        game.play(move)
        for seat, each in enumerate(view.players):
            after = game.view(seat) if view.question.type == "vote" and each.alive else None
            if after and not after.players[seat].alive and after.history.last_vote.kind == "victim":
                yield reaction(after, "eaten", "en", seed), Facts(game, after, None)
    for seat in range(len(view.players)):
        if not game.result.scores[view.players[seat].team] and game.result.evacuated:
            yield reaction(game.view(seat), "lost", "en", seed), Facts(game, game.view(seat), None)


def test_every_line_that_states_a_fact_is_true_and_a_disloyal_move_has_a_reason():
    checked = Counter()
    for seed in range(12):
        bot, ballots = ("random", "champion", "liar")[seed % 3], ("sealed", "open")[seed % 2]
        for said, facts in lines_of_a_game(bot, seed, ballots=ballots):
            keys = {key for key in CONDITIONS if PATTERNS[key].search(said)}
            for key in keys:
                assert CONDITIONS[key](facts), (key, said)
            checked.update(keys)
            public = ("pledge", "offer", "accept", *["vote"] * (ballots == "open"))
            if facts.move and facts.move.type in public and facts.disloyal():
                assert any(key.startswith(("excuse", "because")) for key in keys), said
    assert checked.keys() == CONDITIONS.keys()


@pytest.mark.parametrize(
    ("move", "routine"),
    [
        (Move(type="pledge", choice=0), True),
        (Move(type="pass"), True),
        (Move(type="pledge", choice=3), False),  # it gives a reason
        (Move(type="offer", choice=0, to=3, terms="request"), False),
    ],
)
def test_a_line_is_routine_if_it_only_words_a_pledge_or_a_pass(move, routine):
    view = View(**plain_view(question={"type": "talk", "kind": "victim", "candidates": [0, 3, 4]}))
    assert is_routine(view, move) == routine


def test_a_truce_with_no_candidate_gets_no_word_of_a_ballot():
    asked = {"type": "answer", "kind": "basement", "candidates": [0, 1, 3, 4]}
    fields = plain_view(question=asked | {"offer": {"seat": 3, "terms": "truce"}})
    fields["players"] = [each | {"alive": True, "room": "hall"} for each in fields["players"]]
    view = View(**fields).with_events([{"type": "pledge", "seat": 0, "choice": 4}])
    assert PATTERNS["accept"].fullmatch(
        table_talk(view, Move(type="accept"), "en")[0].replace("Di", "3")
    )
    assert "no ballot" in hint(view, Move(type="accept"), "en")


@pytest.mark.parametrize(("zombies", "words"), [(3, "costs nothing"), (4, "someone is eaten")])
def test_keeping_ones_cards_is_not_called_free_in_a_room_that_is_outnumbered(zombies, words):
    counts = {"hall": zombies, "attic": 0, "basement": 0}
    view = View(**plain_view(question={"type": "window", "night": True}, zombies=counts))
    assert words in hint(view, Move(type="pass"), "en")


@pytest.mark.parametrize("pledged", [True, False])
def test_a_hint_speaks_of_a_pledge_only_if_there_is_one(pledged):
    talk = {"type": "talk", "kind": "victim", "candidates": [0, 3, 4]}
    asked = talk | {"type": "answer", "offer": {"seat": 3, "choice": 4, "terms": "request"}}
    for question, move in (talk, "pass"), (asked, "decline"):
        events = [{"type": "pledge", "seat": 0, "choice": 3}] * pledged
        view = View(**plain_view(question=question)).with_events(events)
        assert ("pledge stays" in hint(view, Move(type=move), "en")) == pledged
