"""What the champion loses when a frontend leaves a fact out of its views."""

from typing import Any

from zombi_env import cli
from zombi_env.agents.bots.neural.seat_policy import SeatPolicy
from zombi_env.agents.loading import load
from zombi_env.arrays import Bytes, Floats
from zombi_env.commands.flags import Seed
from zombi_env.compiled import NONE, Code, as_sight, entry
from zombi_env.errors import BotError
from zombi_env.eval.match import play_match
from zombi_env.rules import Rules


class Omission(Code):
    SEALED = 0
    TIED = 1
    DRAWN_DOWN = 2
    WHISPER = 3
    OTHERS_TALK = 4


# The house rule under which each fact exists, and what the frontend fails to send.
CASES: dict[Omission, tuple[dict[str, Any], str]] = {
    Omission.SEALED: ({"applications": "sealed"}, "`rules.applications`"),
    Omission.TIED: ({"revote": "tied"}, "`rules.revote`"),
    Omission.DRAWN_DOWN: ({"attic_deck": "drawn_down"}, "`rules.attic_deck` and `history.used`"),
    Omission.WHISPER: ({"talk": "whispers"}, "`talk.whisper`"),
    Omission.OTHERS_TALK: ({}, "`talk.claim`, and all pledges but the seat's own"),
}


@entry
def _omit(sights: Bytes, omission: int) -> None:
    """Blank this Omission's facts in each sight."""
    for index in range(len(sights)):
        sight = as_sight(sights[index])
        if omission == Omission.SEALED:
            sight.house.sealed_applications = 0
        elif omission == Omission.TIED:
            sight.house.tied_revote = 0
        elif omission == Omission.WHISPER:
            sight.table.whisper = 0
        elif omission == Omission.OTHERS_TALK:
            sight.table.claim, own = 0, sight.seats[sight.table.me].pledge
            for seat in range(sight.table.players):
                sight.seats[seat].pledge = own if seat == sight.table.me else NONE
                sight.seats[seat].pledges = seat == own
        else:
            sight.table.drawn_down = 0
            for card in range(6):
                sight.table.used[card] = 0


class Uninformed(SeatPolicy):
    def __init__(self, informed: SeatPolicy, omission: Omission) -> None:
        super().__init__(informed.weights)
        self.omission = omission

    def action_probabilities(self, sights: Bytes) -> Floats:
        _omit(blanked := sights.copy(), int(self.omission))
        return super().action_probabilities(blanked)


def omissions(bot: str, field: str = "newcomer", deals: int = 1000, seed: Seed = 1) -> None:
    """Print a Markdown table of the score that each omission loses, on the same deals."""
    if not isinstance(informed := load(bot), SeatPolicy):
        raise BotError(f"{bot} is not a policy of our trainer's network")
    print("| left out | 6 players | 9 players |\n| --- | --- | --- |")
    for omission, (options, label) in CASES.items():
        uninformed = Uninformed(informed, omission)
        tables = (Rules(players=size, **options) for size in (6, 9))
        pairs = (
            [play_match(b, field, t, deals, seed) for b in (informed, uninformed)] for t in tables
        )
        print("|", label, "|", " | ".join(str(a.above(b)) for a, b in pairs), "|", flush=True)


if __name__ == "__main__":
    cli.run(omissions)
