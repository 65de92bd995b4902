"""Time a match beside the AEC loop on the same deals: `python train/benchmarks/match_speed.py`."""

import json
import time
from types import SimpleNamespace
from typing import Annotated, Any

import typer

from zombi_env import cli
from zombi_env.agents.interface.bot import SightBot
from zombi_env.agents.loading import load
from zombi_env.commands.flags import Json, Seed, with_rule_flags
from zombi_env.envs.aec import env
from zombi_env.errors import BotError
from zombi_env.eval.match import play_match
from zombi_env.eval.pairing import deal_seeds
from zombi_env.rules import Rules, make_rules
from zombi_env.train.benchmarks import print_table

ROWS = {
    "match": "as a match, with conduct counted",
    "batched": "the same, with the first bot behind the `act_batch` of a user's bot",
    "aec": "through the AEC loop, asking the same bots for one action at a time",
    "aec_without_bots": "through the AEC loop alone, replaying their actions",
}


def time_aec(bots: list[SightBot], rules: Rules, deals: int, seed: int) -> tuple[float, float]:
    """Return CPU seconds for the loop with its bots, and for replaying their actions alone."""
    table, played = env(rules=rules), []
    start = time.process_time()
    for deal in deal_seeds(seed, 0, deals).tolist():
        for team in range(len(rules.teams)):
            table.reset(seed=deal)
            players = table.view("player_0").players
            seated = {f"player_{at}": bots[each.team != team] for at, each in enumerate(players)}
            actions: list[int | None] = []
            for agent in table.agent_iter():
                seen, _, over, _, _ = table.last()
                action = None
                if seen and not over:
                    rows = seen["observation"][None], seen["action_mask"][None]
                    action = seated[agent].act_batch(*rows).item()
                table.step(action)
                actions.append(action)
            played.append((deal, actions))
    middle = time.process_time()
    for deal, actions in played:
        table.reset(seed=deal)
        for _, action in zip(table.agent_iter(), actions, strict=True):
            table.last()
            table.step(action)
    return middle - start, time.process_time() - middle


@with_rule_flags
def match_speed(
    bot: Annotated[str, typer.Argument()] = "tactician",
    field: Annotated[str, typer.Argument()] = "bloc",
    *,
    games: Annotated[int, typer.Option(min=1, max=1_000_000)] = 10_000,
    aec_games: Annotated[
        int, typer.Option(min=1, max=100_000, help="The AEC time is scaled up from this many.")
    ] = 600,
    seed: Seed = 0,
    as_json: Json = False,
    options: dict[str, Any],
) -> None:
    """CPU time on one core for a match, and for its games through the AEC loop."""
    rules = make_rules(**options)
    bots = [each for each in (load(bot, seed), load(field, seed)) if isinstance(each, SightBot)]
    if len(bots) < 2:
        raise BotError("both bots must be scripts or policy files")
    deals, aec_deals = (-(-count // len(rules.teams)) for count in (games, aec_games))

    def time_match(entrant: Any) -> float:
        play_match(entrant, field, rules, 1, seed)  # compile first
        start = time.process_time()
        play_match(entrant, field, rules, deals, seed)
        return time.process_time() - start

    match, batched = time_match(bot), time_match(SimpleNamespace(act_batch=bots[0].act_batch))
    time_aec(bots, rules, 1, seed)
    aec, bare = (each * deals / aec_deals for each in time_aec(bots, rules, aec_deals, seed))
    games = deals * len(rules.teams)
    seconds = {"match": match, "batched": batched, "aec": aec, "aec_without_bots": bare}
    if as_json:
        return print(json.dumps({"games": games, **seconds}))
    print_table([f"{games:,} games", "seconds"], ([ROWS[k], f"{seconds[k]:.2f}"] for k in ROWS))


if __name__ == "__main__":
    cli.run(match_speed)
