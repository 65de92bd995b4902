"""What the champion loses when a frontend leaves a fact out of its views."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from zombi_env import cli
from zombi_env.agents.bots.neural.seat_policy import SeatPolicy
from zombi_env.agents.loading import load
from zombi_env.arrays import Bytes, Floats
from zombi_env.commands.flags import Seed
from zombi_env.compiled import MAX_PLAYERS, NONE, Sight
from zombi_env.errors import BotError
from zombi_env.eval.match import play_match
from zombi_env.rules import Rules
from zombi_env.train.benchmarks import print_table

OTHERS_TALK = "`talk.claim`, and all pledges but the seat's own"
# By what the frontend fails to send: the rules under which it exists, and its fields in a sight.
OMISSIONS: dict[str, tuple[dict[str, Any], str, list[str]]] = {
    "`rules.applications`": ({"applications": "sealed"}, "house", ["sealed_applications"]),
    "`rules.revote`": ({"revote": "tied"}, "house", ["tied_revote"]),
    "`rules.attic_deck` and `history.used`": (
        {"attic_deck": "drawn_down"}, "table", ["drawn_down", "used"]
    ),
    "`talk.whisper`": ({"talk": "whispers"}, "table", ["whisper"]),
    OTHERS_TALK: ({}, "table", ["claim"]),
}  # fmt: skip


class Uninformed(SeatPolicy):
    """A policy whose sights lack one of OMISSIONS."""

    def __init__(self, informed: SeatPolicy, omission: str) -> None:
        super().__init__(informed.weights)
        self.omission = omission

    def action_probabilities(self, sights: Bytes) -> Floats:
        blanked, (_, part, names) = sights.copy(), OMISSIONS[self.omission]
        fields: Any = blanked.view(np.dtype(Sight))[:, 0]
        fields[part][names] = 0
        if self.omission == OTHERS_TALK:
            seats, me, numbers = fields["seats"], fields["table"]["me"], np.arange(MAX_PLAYERS)
            own = np.take_along_axis(seats["pledge"], me[:, None], 1)
            seats["pledge"] = np.where(numbers == me[:, None], own, NONE)
            seats["pledges"] = numbers == own
        return super().action_probabilities(blanked)


def omissions(bot: str, field: str = "newcomer", deals: int = 1000, seed: Seed = 1) -> None:
    """Print a Markdown table of the score that each omission loses, on the same deals."""
    if not isinstance(informed := load(bot), SeatPolicy):
        raise BotError(f"{bot} is not a policy of our trainer's network")

    def losses(omission: str) -> Iterator[object]:
        for players in 6, 9:
            plan = field, Rules(players=players, **OMISSIONS[omission][0]), deals, seed
            uninformed = play_match(Uninformed(informed, omission), *plan)
            yield play_match(informed, *plan).above(uninformed)

    print_table(["left out", "6 players", "9 players"], ([o, *losses(o)] for o in OMISSIONS))


if __name__ == "__main__":
    cli.run(omissions)
