"""Which kinds of event a frontend should send first.

python train/benchmarks/events_sent.py champion
"""

import itertools
import random
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from zombi_env import cli
from zombi_env.agents.interface.agent import Agent
from zombi_env.agents.loading import load
from zombi_env.commands.flags import Seed
from zombi_env.game import Game
from zombi_env.records.events import Event
from zombi_env.train.benchmarks import print_table
from zombi_env.views.to_sight import to_sight
from zombi_env.views.view import View

Position = tuple[View, list[Event]]


def required_fields(view: View) -> dict[str, Any]:
    """Return a view as JSON data, less every field that it can do without."""
    question = {"type", "drawn", "night", "kind", "candidates", "offer"}
    players = {"__all__": {"team", "alive", "room"}}
    fields: Any = dict.fromkeys(("seat", "zombies", "hand"), True)
    return view.model_dump(mode="json", include=fields | {"players": players, "question": question})


def sample_positions(bot: Agent, field: str, seed: int) -> Iterator[Position]:
    """Yield a tenth of the choices that the bot has while alive, as one seat among `field`."""
    rng, others = random.Random(seed), load(field, seed)
    for number in itertools.count(seed):
        game = Game(seed=number)
        while (seat := game.seat) is not None:
            view, ours = game.view(seat), seat == number % game.rules.players
            if ours and view.players[seat].alive and rng.random() < 0.1:
                yield view, game.events(seat)
            game.play((bot if ours else others).act(view))


def moves_changed(bot: Agent, positions: list[Position], kinds: Collection[str]) -> float:
    """Return the mean total variation distance from the bot's play on the full view."""

    def distance(full: View, events: list[Event]) -> float:
        sent = [event for event in events if event["type"] in kinds]
        views = full, View(**required_fields(full)).with_events(sent)
        theirs, ours = (
            dict(zip(view.legal_moves, bot.move_probabilities(view, to_sight(view)), strict=True))
            for view in views
        )
        return 1 - sum(min(chance, ours.get(move, 0)) for move, chance in theirs.items())

    return float(np.mean(list(itertools.starmap(distance, positions))))


def events_sent(
    bot: str, field: str = "neighbour", positions: int = 500, rows: int = 7, seed: Seed = 1
) -> None:
    """Print a Markdown table. Each row adds the kind of event that helps most after those above."""
    player = load(bot, seed)
    sample = list(itertools.islice(sample_positions(player, field, seed), positions))
    unsent = {event["type"] for _, events in sample for event in events}

    def best_first() -> Iterator[list[str]]:
        sent: list[str] = []
        yield ["none: `[]`", f"{moves_changed(player, sample, sent):.0%}"]
        for _ in range(min(rows, len(unsent))):
            changed, kind = min((moves_changed(player, sample, [*sent, k]), k) for k in unsent)
            unsent.remove(kind)
            sent.append(kind)
            yield [f"and `{kind}`", f"{changed:.0%}"]

    print_table(["events sent", "moves that differ from those on a full view"], best_first())


if __name__ == "__main__":
    cli.run(events_sent)
