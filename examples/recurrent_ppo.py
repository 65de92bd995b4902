"""Recurrent PPO by self-play on a Batch, then a match: `python recurrent_ppo.py MINUTES`.

It leaves recurrent.safetensors. From that folder, `recurrent_ppo:Agent` is a bot in any command.
"""

import sys
import time

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.distributions import Categorical

import zombi_env
from zombi_env.eval import play_match

WEIGHTS = "recurrent.safetensors"
GAMES, STEPS, PLAYERS, WIDTH = 256, 96, 9, 48
PLAIN = zombi_env.action_names(PLAYERS).index("seat+0")  # the actions before those that name a seat
SEAT = ("teammate", "alive", "candidate", "team_size", "pledges", "cards", "room")


def features(observations: np.ndarray) -> tuple[Tensor, Tensor]:
    seen = zombi_env.named(observations)
    table = seen["table"]
    kinds = np.eye(12)[table["phase"]], np.eye(6)[table["vote"]], np.eye(5)[table["draft"]["step"]]
    counts = table["zombies"] / 4, table["weapons"][:, None], table["ammo"][:, None] / 4
    seats = np.stack([seen["seats"][name] for name in SEAT], -1)
    return torch.tensor(np.hstack([*kinds, *counts])).float(), torch.tensor(seats).float()


class Net(nn.Module):
    """Seats share weights. Their rows start at one's own, as the actions that name them do."""

    def __init__(self) -> None:
        super().__init__()
        self.seat = nn.Sequential(nn.Linear(len(SEAT), 16), nn.ReLU())
        self.mix = nn.Sequential(nn.Linear(28 + 3 * 16, WIDTH), nn.ReLU())
        self.memory = nn.GRUCell(WIDTH, WIDTH)
        self.heads = nn.Linear(2 * WIDTH, PLAIN + 16 + 2)

    def forward(
        self, table: Tensor, seats: Tensor, masks: Tensor, hidden: Tensor
    ) -> tuple[Categorical, Tensor, Tensor]:
        each = self.seat(seats)
        pooled = each[:, 0], (each * seats[..., :1]).mean(1), each.mean(1)
        now = self.mix(torch.cat([table, *pooled], 1))
        hidden = self.memory(now, hidden)
        plain, query, spend, value = self.heads(torch.cat([now, hidden], 1)).split(
            [PLAIN, 16, 1, 1], 1
        )
        named = (each * query[:, None]).sum(2)
        logits = torch.cat([plain, named, spend.expand(-1, 2 * seats.shape[1])], 1)
        policy = Categorical(logits=logits.masked_fill(masks == 0, -1e9), validate_args=False)
        return policy, value[:, 0], hidden


class Agent:
    """The trained network as a bot. It keeps a hidden state for each seat of each game."""

    def __init__(self, seed: int | None = None) -> None:
        self.net, self.rng = Net(), np.random.default_rng(seed)
        self.net.load_state_dict(load_file(WEIGHTS))
        self.hidden = torch.zeros(0, 16, WIDTH)

    @torch.no_grad()
    def act_batch(
        self,
        observations: np.ndarray,
        masks: np.ndarray,
        games: np.ndarray,
        seats: np.ndarray,
        new: np.ndarray,
    ) -> Tensor:
        if (lacking := games.max() + 1 - len(self.hidden)) > 0:
            self.hidden = torch.cat([self.hidden, torch.zeros(lacking, 16, WIDTH)])
        before = self.hidden[games, seats] * torch.tensor(~new)[:, None]
        policy, _, self.hidden[games, seats] = self.net(
            *features(observations), torch.tensor(masks), before
        )
        return (policy.logits + torch.tensor(self.rng.gumbel(size=masks.shape))).argmax(1)


def advance(
    net: Net, hidden: Tensor, seen: tuple[Tensor, ...]
) -> tuple[Categorical, Tensor, Tensor]:
    """One step in each game. Only the acting seat's state changes, and a new game's are zeroed."""
    *inputs, seats, fresh = seen
    acting = torch.arange(len(seats)), seats
    hidden = hidden * ~fresh[:, None, None]
    policy, value, after = net(*inputs, hidden[acting])
    return policy, value, hidden.index_put(acting, after)


def train(minutes: float) -> Net:
    net, batch = Net(), zombi_env.Batch(GAMES, players=PLAYERS, seed=0)
    optimiser = torch.optim.Adam(net.parameters(), 3e-3)
    hidden, end = torch.zeros(GAMES, PLAYERS, WIDTH), time.monotonic() + 60 * minutes
    while True:
        first, steps = hidden, []
        with torch.no_grad():
            for _ in range(STEPS):
                arrays = batch.masks, batch.seats, batch.done
                seen = *features(batch.observations), *map(torch.tensor, arrays)
                policy, value, hidden = advance(net, hidden, seen)
                batch.step(action := policy.sample())
                after = torch.tensor(batch.done), torch.tensor(batch.rewards)
                steps.append((*seen, action, policy.log_prob(action), value, *after))
        *seen, actions, logs, values, done, rewards = map(torch.stack, zip(*steps, strict=True))
        found = zombi_env.seat_advantages(seen[3], values, done, rewards, gae_lambda=0.8)
        advantages, closed = map(torch.tensor, found)
        targets, advantages = values + advantages, advantages / (advantages.std() + 1e-6)
        for games in torch.randperm(GAMES).chunk(4):
            state, loss = first[games], torch.zeros(())
            for at in range(STEPS):
                policy, value, state = advance(net, state, tuple(part[at, games] for part in seen))
                ratio, gain = (
                    (policy.log_prob(actions[at, games]) - logs[at, games]).exp(),
                    advantages[at, games],
                )
                surrogate = torch.minimum(ratio * gain, ratio.clamp(0.8, 1.2) * gain)
                losses = 5 * (value - targets[at, games]) ** 2 - surrogate - 0.01 * policy.entropy()
                loss = loss + (losses * closed[at, games]).mean() / STEPS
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
