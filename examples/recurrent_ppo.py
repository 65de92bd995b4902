"""Recurrent PPO on a SeatBatch, then a match: `python recurrent_ppo.py MINUTES`.

It leaves recurrent.safetensors. From that folder, `recurrent_ppo:Agent` is a bot in any command.
"""

import sys
import time
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.distributions import Categorical
from torch.nn.functional import one_hot

import zombi_env
from zombi_env.agents import Bot, SeatBatch, load
from zombi_env.eval import play_match

WEIGHTS = "recurrent.safetensors"
GAMES, STEPS, PLAYERS, WIDTH = 256, 48, 9, 48
PLAIN = zombi_env.action_names(PLAYERS).index("seat+0")  # the actions before those that name a seat
SEAT = ("teammate", "alive", "candidate", "team_size", "pledges", "cards", "room")


class Net(nn.Module):
    """Seats share weights. Their rows start at one's own, as the actions that name them do."""

    memory_size = WIDTH

    def __init__(self) -> None:
        super().__init__()
        self.seat = nn.Sequential(nn.Linear(len(SEAT), 16), nn.ReLU())
        self.mix = nn.Sequential(nn.Linear(3 * 12 + 3 + 3 * 16, WIDTH), nn.ReLU())
        self.cell, self.heads = nn.GRUCell(WIDTH, WIDTH), nn.Linear(2 * WIDTH, PLAIN + 16 + 2)

    def forward(self, seen: Any, memory: Tensor) -> dict[str, Tensor]:
        table, seats = seen["table"], torch.stack([seen["seats"][name] for name in SEAT], -1)
        codes = torch.stack([table["phase"], table["vote"], table["draft"]["step"]], 1)
        each, flags = self.seat(seats), one_hot(codes.long(), 12).flatten(1)
        pooled = each[:, 0], (each * seats[..., :1]).mean(1), each.mean(1)
        now = self.mix(torch.cat([flags, table["zombies"] / 4, *pooled], 1))
        memory = self.cell(now, memory)
        heads = self.heads(torch.cat([now, memory], 1))
        plain, query, spend, value = heads.split([PLAIN, 16, 1, 1], 1)
        named, spends = (each * query[:, None]).sum(2), spend.expand(-1, 2 * seats.shape[1])
        logits = torch.cat([plain, named, spends], 1)
        return {"logits": logits, "memory": memory, "value": value[:, 0]}


def Agent(seed: int | None = None) -> Bot:
    net = Net()
    net.load_state_dict(load_file(WEIGHTS))
    return load(net, seed)


def advance(net: Net, memory: Tensor, *seen: Tensor) -> tuple[Categorical, Tensor, Tensor]:
    """One step in each game. Only the acting seat's memory changes, and a new game's are blank."""
    observations, masks, seats, fresh = seen
    acting, memory = (torch.arange(len(seats)), seats), memory * ~fresh[:, None, None]
    out = net(zombi_env.named(observations.float()), memory[acting])
    policy = Categorical(logits=out["logits"].masked_fill(masks == 0, -1e9), validate_args=False)
    return policy, out["value"], memory.index_put(acting, out["memory"])


def train(minutes: float) -> Net:
    batch = SeatBatch(GAMES, players=PLAYERS, opponents="random", whole_team=True, seed=0)
    optimiser = torch.optim.Adam((net := Net()).parameters(), 3e-3)
    memory, end = torch.zeros(GAMES, PLAYERS, WIDTH), time.monotonic() + 60 * minutes
    while True:
        batch.set_opponents([net, net, net, "random", "champion"])  # the net as it is now
        first, steps = memory, []
        with torch.no_grad():
            for _ in range(STEPS):
                arrays = batch.observations, batch.masks, batch.seats, batch.done
                seen = [torch.tensor(each) for each in arrays]
                policy, value, memory = advance(net, memory, *seen)
                batch.step(action := policy.sample())
                after = torch.tensor(batch.done), torch.tensor(batch.rewards)
                steps.append((*seen, action, policy.log_prob(action), value, *after))
        *seen, actions, logs, values, done, rewards = map(torch.stack, zip(*steps, strict=True))
        found = zombi_env.seat_advantages(seen[2], values, done, rewards, gae_lambda=0.8)
        advantages, closed = map(torch.tensor, found)
        targets, advantages = values + advantages, advantages / (advantages.std() + 1e-6)
        for games in torch.randperm(GAMES).chunk(4):
            state, loss = first[games], torch.zeros(())
            for at in ((step, games) for step in range(STEPS)):
                policy, value, state = advance(net, state, *(part[at] for part in seen))
                ratio, gain = (policy.log_prob(actions[at]) - logs[at]).exp(), advantages[at]
                surrogate = torch.minimum(ratio * gain, ratio.clamp(0.8, 1.2) * gain)
                losses = 5 * (value - targets[at]) ** 2 - surrogate - 0.01 * policy.entropy()
                loss = loss + (losses * closed[at]).mean() / STEPS
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(net.parameters(), 1)
            optimiser.step()
        if time.monotonic() > end:
            return net


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_num_threads(1)
    save_file(train(float(sys.argv[1]) if sys.argv[1:] else 4).state_dict(), WEIGHTS)
    print(play_match(Agent(seed=0), "random", zombi_env.Rules(), deals=200, seed=0).estimate)
