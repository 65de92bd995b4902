"""Setting a scene in a line or two, and the words to play it with."""

from zombi_env import Game, Move, Rules, View

ROOMS = {"h": "hall", "a": "attic", "b": "basement", "-": None}
PASS, SHOOT, ACCEPT, DECLINE = (Move(type=t) for t in ("pass", "shoot", "accept", "decline"))
NIGHT, GATHERING = {"type": "window", "night": True}, {"type": "window", "night": False}


def vote(choice, extra=0):
    return Move(type="vote", choice=choice, extra=extra)


def give(to, card):
    return Move(type="give", to=to, card=card)


def keep(card):
    return Move(type="keep", card=card)


def claim(card):
    return Move(type="claim", card=card)


def pledge(choice):
    return Move(type="pledge", choice=choice)


def offer(to, choice, terms="request"):
    return Move(type="offer", to=to, choice=choice, terms=terms)


def block(choice):
    return Move(type="block", choice=choice)


def haunt(room):
    return Move(type="haunt", room=room)


def contest(asked, kind, candidates):
    return {"type": asked, "kind": kind, "candidates": list(candidates)}


class Scene:
    """A game that starts at a question to `seat`.

    `house` has a letter for each seat, with a space between teams. H, A and B are survivors in the
    hall, attic and basement; h, a and b are player-zombies there, and - is one outside. `hands`
    gives cards by seat, such as "WAA"; all but `seat`'s own are on show. `forecast` makes `seat`
    the scout. Other keywords are rooms, for their zombies, or options; there is no talk unless
    asked for.
    """

    def __init__(
        self, house, question, *, seat=0, first=None, hands=(), deck=0, day=2, forecast=None,
        truces=(), entered=(), seed=0, **more,
    ):  # fmt: skip
        teams, hands = house.split(), dict(hands)
        players = [
            {"team": team, "alive": letter.isupper(), "room": ROOMS[letter.lower()]}
            for team, letters in enumerate(teams)
            for letter in letters
        ]
        held = [hands.get(each, "") for each in range(len(players))]
        on_show = ["" if each == seat else cards for each, cards in enumerate(held)]
        view = View(
            seat=seat,
            players=players,
            zombies={room: more.pop(room, 0) for room in ("hall", "attic", "basement")},
            hand={"weapons": held[seat].count("W"), "ammo": held[seat].count("A")},
            question={"type": question} if isinstance(question, str) else question,
            forecast=forecast,
            rules=Rules(teams=[len(team) for team in teams], **{"talk": "none", **more}),
            talk={"truces": truces},
            history={"day": day, "entered": entered},
            order={"first": seat if first is None else first},
            cards={
                "deck": deck,
                "hands": [len(cards) for cards in held],
                "weapons_shown": [cards.count("W") for cards in on_show],
                "ammo_shown": [cards.count("A") for cards in on_show],
            },
        )
        self.game = Game.from_view(view, seed)

    @property
    def view(self):
        """The view of the seat asked, or of seat 0 at the end."""
        return self.game.view(self.game.seat or 0)

    @property
    def asked(self):
        return self.game.seat, self.view.question.type

    @property
    def legal(self):
        return set(self.view.legal_moves)

    @property
    def eaten(self):
        return [seat for seat, player in enumerate(self.view.players) if not player.alive]

    @property
    def zombies(self):
        """The rooms that have any."""
        return {room: count for room, count in self.view.zombies if count}

    def hand(self, seat):
        hand = self.game.view(seat).hand
        return "W" * hand.weapons + "A" * hand.ammo

    def ledger(self, seat):
        return self.view.ledger[seat].model_dump(exclude_defaults=True)

    def play(self, *moves):
        """Returns who made each move."""
        seats = []
        for move in moves:
            seats.append(self.game.seat)
            self.game.play(move)
        return seats

    def vote(self, *choices):
        return self.play(*map(vote, choices))

    def apply(self, letters):
        rooms = [ROOMS[letter] for letter in letters.replace(" ", "").lower()]
        return self.play(*(Move(type="apply", room=room) for room in rooms))

    def hush(self):
        """Everyone passes for the rest of the talk. Returns who did."""
        seats = []
        while self.asked[1] == "talk":
            seats += self.play(PASS)
        return seats
