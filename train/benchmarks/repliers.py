"""Two scripts that stand in for a language model, and read only its English prompt.

`zombi eval zombi_env.train.benchmarks.repliers:Sensible --preset brief` scores one.
"""

import json
import random
import re
import zlib

from zombi_env.agents import text_bot
from zombi_env.agents.bots.language.dialogue import Messages


def _menu(prompt: str) -> list[str]:
    """The entries of the question at hand, by number."""
    return re.findall(r"\[\d+\] ([^\[\n]*)", prompt.split("\n\n")[-2])


def by_lot(messages: Messages) -> str:
    """Any number on the list, drawn from the prompt so that a run repeats."""
    prompt = messages[-1]["content"]
    rng = random.Random(zlib.crc32(prompt.encode()))
    return json.dumps({"move": rng.randrange(len(_menu(prompt)))})


def sensible(messages: Messages) -> str:
    """Claims the true card, and joins its teammates against one opponent as the victim."""
    prompt = messages[-1]["content"]
    menu, now = _menu(prompt), prompt.split("\n\n")[-3]
    team = re.findall(r"\d+", prompt.split("\n\n")[1].split(".")[1])
    foes = [seat for seat in re.findall(r"Seat (\d+)", " ".join(menu)) if seat not in team]
    backed = [
        seat for by, seat in re.findall(r"(\d+)>(\d+)", now) if by in team and seat not in team
    ]
    wanted = [f"(Pledge|Vote).* Seat {seat}\\b" for seat in (*backed, *foes)]
    wanted += [f"Claim card {card}" for card in re.findall(r"card (\d)", now)]
    wanted += ["Accept"] * any(f"vote for Seat {seat}" in now for seat in backed) + ["Decline"]
    found = (n for each in wanted for n, entry in enumerate(menu) if re.match(each, entry, re.I))
    return json.dumps({"move": next(found, 0)})


Sensible, ByLot = (
    text_bot(each, questions=["victim", "claim"], delegate="champion-v2")
    for each in (sensible, by_lot)
)
