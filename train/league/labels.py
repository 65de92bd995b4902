"""What an extra loss may learn to predict: facts that the policy must not see."""

import numpy as np

from zombi_env.arrays import Bytes, Flags, Ints
from zombi_env.compiled import NONE, Log, Vote, as_state, draw_attic_card, entry
from zombi_env.core.games import Core
from zombi_env.train.league.samples import Labels

# A row's first columns. Each seat's next room follows, and then each one's next ballot.
GAME, STEP, SEAT, HORDE, NEXT = range(5)


def named_labels(labels: Labels) -> dict[str, Labels]:
    rooms, ballots = np.split(labels[:, NEXT:], 2, 1)
    return {"horde": labels[:, HORDE], "rooms": rooms, "ballots": ballots}


@entry
def _begin(games: Bytes, asked: Ints, step: int, labels: Labels) -> None:
    for row, index in enumerate(asked):
        game, out = as_state(games[index]), labels[row]
        out[GAME], out[STEP], out[SEAT] = index, step, game.board.table.turn
        out[HORDE] = game.board.table.horde or game.forecast or draw_attic_card(game)


@entry
def _note_choices(games: Bytes, choices: Bytes) -> None:
    """Write the rooms and survivors' ballots that the last step showed: games x 2 x seats."""
    for index in range(len(games)):
        game = as_state(games[index])
        for at in range(game.logged):
            event = game.log[at]
            if event.type == Log.APPLY:
                choices[index, 0, event.seat] = event.a
            elif event.type == Log.BALLOT and event.c != Vote.BLOCK:
                choices[index, 1, event.seat] = event.a


class Labeller:
    """Labels one worker's samples. What seats do next is filled in when a rollout ends."""

    def __init__(self, core: Core) -> None:
        self._core, self._first_step = core, 0
        self._shape = len(core), 2, core.rules.players
        self._steps: list[tuple[Bytes, Flags]] = []  # each one's choices, and the games it ended

    def begin(self, asked: Ints) -> tuple[Labels, Bytes]:
        """Return the labels and the global states for the decisions at hand in these games."""
        labels = np.full((len(asked), NEXT + 2 * self._core.rules.players), NONE, np.int32)
        _begin(self._core.rows, asked, self._first_step + len(self._steps), labels)
        return labels, self._core.states()[asked]

    def watch(self) -> None:
        """Call it after each step, before a game that has ended is dealt again."""
        _note_choices(self._core.rows, choices := np.full(self._shape, NONE, np.int8))
        self._steps.append((choices, self._core.done.copy()))

    def finish(self, labels: Labels) -> None:
        """Fill in what is now known, also for the samples carried from an earlier rollout."""
        players, upcoming = self._shape[2], np.full(self._shape, NONE, np.int8)
        steps = (labels[:, STEP] - self._first_step).clip(0)
        for step, (choices, done) in reversed(list(enumerate(self._steps))):
            upcoming[done] = NONE
            upcoming = np.where(choices == NONE, upcoming, choices)
            rows = np.flatnonzero(steps == step)
            games, me = labels[rows, GAME, None], labels[rows, SEAT, None]
            rooms, ballots = (
                upcoming[games, at, (me + np.arange(players)) % players] for at in (0, 1)
            )
            found = np.hstack([rooms, np.where(ballots == NONE, NONE, (ballots - me) % players)])
            labels[rows, NEXT:] = np.where(labels[rows, NEXT:] == NONE, found, labels[rows, NEXT:])
        self._first_step += len(self._steps)
        self._steps = []
