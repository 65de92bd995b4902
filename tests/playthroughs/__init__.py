"""Whole games as text, which pin zombipocalypse-v0: its seeds, observations and action numbers."""

import random
import zlib

from zombi_env import Batch, Game, action_names, named
from zombi_env.agents import load

# Without a bot, moves are drawn at random.
GAMES = {
    "bloc-9": {"seed": 1, "bot": "bloc", "talk": "none"},
    "default-9": {"seed": 2, "max_days": 4},
    "whispers-7": {
        "seed": 3,
        "players": 7,
        "talk": "whispers",
        "ballots": "open",
        "binding": True,
        "attic_deck": "drawn_down",
        "victory": "majority",
    },
    "fixed-16": {
        "seed": 2**63 - 1,
        "players": 16,
        "seating": "fixed",
        "talk_rounds": 2,
        "max_days": 1,
    },
}
KEY = """\
Each move is followed by its actions, then by what it caused. An action's line gives the CRC-32 of
the observation and of the state before it, the mask's legal actions, and the number taken.
"""


def crc(array):
    return f"{zlib.crc32(array.tobytes()):08x}"


def in_words(fields):
    return " ".join(f"{name}={value}".replace("'", "").replace(", ", ",") for name, value in fields)


def features(record, prefix=""):
    """Each named feature of an observation, in order."""
    for name in record.dtype.names:
        if record[name].dtype.names:
            yield from features(record[name], f"{prefix}{name}.")
        else:
            yield f"  {in_words([(prefix + name, record[name].tolist())])}"


def any_move(view, luck):
    """Only `random()` is promised to stay the same in every Python."""
    moves = sorted(view.legal_moves, key=str)
    kinds = sorted({move.type for move in moves})
    kind = kinds[int(luck.random() * len(kinds))]
    moves = [move for move in moves if move.type == kind]
    return moves[int(luck.random() * len(moves))]


def playthrough(seed, bot=None, **options):
    game, batch = Game(seed=seed, **options), Batch(seeds=[seed], **options)
    player, luck, names = bot and load(bot), random.Random(seed), action_names(game.rules.players)
    steps = []
    while game.seat is not None:
        view, taken = game.view(game.seat), len(game.core.histories[0].actions)
        game.play(player.act(view) if player else any_move(view, luck))
        steps.append([])
        for action in game.core.histories[0].actions[taken:]:
            assert batch.seats[0] == view.seat
            legal = ",".join(map(str, batch.masks[0].nonzero()[0]))
            seen = batch.observations[0].copy()
            steps[-1].append(f"    {crc(seen)} {crc(batch.states())} [{legal}] {action}")
            batch.step([action])

    lines = [
        KEY,
        f"seed={seed} bot={bot} {in_words(game.rules.model_dump().items())}",
        f"seats by team: {game.teams}",
    ]
    lines += [f"actions: {in_words(enumerate(names))}", ""]
    for event in game.record().events:
        kind, day = event.pop("type"), event.pop("day")
        if kind == "act":
            move = event["move"]
            lines += [f"seat {event['seat']}: {move.pop('type')} {in_words(move.items())}".strip()]
            lines += steps.pop(0)
        else:
            lines += [f"\nDAY {day}"] * (kind == "dawn") + [f"  > {kind} {in_words(event.items())}"]
    lines += ["", f"rewards: {in_words(enumerate(batch.rewards[0]))}"]
    lines += [f"the batch's next game starts with observation {crc(batch.observations)}"]
    lines += ["the last observation acted on:", *features(named(seen))]
    return "\n".join(lines) + "\n"
