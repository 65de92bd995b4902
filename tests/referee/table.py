"""Everything that is true of a game in progress, secrets included."""

from collections import Counter

ROOMS = ("attic", "basement", "hall")  # in the order of the night
CARDS = ("weapon", "ammo")


class Table:
    def __init__(self, header, tape, watch=None):
        self.tape = tape
        self.watch = watch
        self.rules = {"applications": "open", "revote": "all", "ledger": True} | header["rules"]
        self.teams = header["teams"]
        self.team = {seat: index for index, team in enumerate(self.teams) for seat in team}
        self.seats = range(self.rules["players"])

        self.day = 1
        self.first = 0
        self.room = dict.fromkeys(self.seats, "hall")  # survivors only
        self.zombies = dict.fromkeys(ROOMS, 0)  # player-zombies included
        self.haunting = {room: [] for room in ROOMS}  # player-zombies, in order of entry

        self.deck = []  # top first
        self.hands = [Counter() for _ in self.seats]
        self.shown = [0 for _ in self.seats]  # weapons that each seat is known to hold
        self.spent = [0 for _ in self.seats]
        self.attic_used = []
        self.scout = None
        self.card = None
        self.revealed = False
        self.claim = None
        self.whisper = None
        self.applied = {}

        self.ballot = None  # the round of voting in progress
        self.truces = [set() for _ in self.seats]
        self.ledger = [Counter() for _ in self.seats]
        self.betrayed = [set() for _ in self.seats]  # whom each seat has broken a deal with

        self.scores = None
        self.paths = Counter()  # how often each rare path was taken

    def survivors(self, room=None):
        return [seat for seat, where in self.room.items() if room in (None, where)]

    def player_zombies(self):
        return [seat for seat in self.seats if seat not in self.room]

    def in_order(self, seats):
        return sorted(seats, key=lambda seat: (seat - self.first) % len(self.seats))

    def show_weapon(self, seat):
        self.shown[seat] = max(self.shown[seat], 1)

    def usable_ammo(self, seat):
        return self.hands[seat]["ammo"] if self.hands[seat]["weapon"] else 0

    def spend(self, seat, ammo):
        self.hands[seat]["ammo"] -= ammo
        self.spent[seat] += ammo
        if ammo:
            self.show_weapon(seat)

    def hand_over(self, seat, to, card):
        self.expect("give", seat=seat, to=to, card=card)
        self.hands[seat][card] -= 1
        self.hands[to][card] += 1

    def expect(self, type_, /, **fields):
        self.tape.expect(type_, day=self.day, **fields)

    def ask(self, seat, question, legal):
        """Read this seat's move, which must be one of `legal`."""
        tape = self.tape
        event = tape.peek("act")
        tape.require(event["seat"] == seat, f"seat {seat} should be asked: {question}")
        tape.require(event["move"] in legal, f"illegal move at {question}")
        if "legal" in event:
            ours = {frozenset(move.items()) for move in legal}
            theirs = {frozenset(move.items()) for move in event["legal"]}
            if ours != theirs or len(event["legal"]) != len(ours):
                missing = [dict(move) for move in ours - theirs]
                surplus = [dict(move) for move in theirs - ours]
                tape.require(False, f"wrong legal moves: {missing=}, {surplus=} (or a repeat)")
        if self.watch:
            self.watch(self, question, event)
        self.expect("act")
        return event["move"]
