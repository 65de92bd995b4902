"""Tianshou's DQN in one seat, exploring and choosing under the mask.

python examples/tianshou_dqn.py [UPDATES]
"""

import sys

import gymnasium
import torch
from tianshou.algorithm.modelfree.dqn import DQN, DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

from zombi_env.agents.seat import SeatEnv


def masked_seat() -> gymnasium.Env:
    """Tianshou looks for the keys `obs` and `mask`."""
    seat = SeatEnv(players=6, opponents="random", teammates="bloc")
    space = gymnasium.spaces.Dict(
        obs=seat.observation_space, mask=gymnasium.spaces.Box(0, 1, (seat.action_space.n,), bool)
    )
    return gymnasium.wrappers.TransformObservation(
        seat, lambda seen: {"obs": seen, "mask": seat.action_masks()}, space
    )


def main(updates: int = 3) -> torch.nn.Module:
    torch.manual_seed(0)
    envs = DummyVectorEnv([masked_seat] * 4)
    envs.seed(0)
    features, actions = envs.observation_space[0], envs.action_space[0]
    net = Net(state_shape=features.shape, action_shape=actions.n, hidden_sizes=[64])
    policy = DiscreteQLearningPolicy(model=net, action_space=actions, eps_training=0.2)
    dqn = DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=1, target_update_freq=100)
    buffer = VectorReplayBuffer(20_000, len(envs))
    collector = Collector(dqn, envs, buffer, exploration_noise=True)
    collector.reset()
    with policy_within_training_step(policy):
        for update in range(updates):
            collector.collect(n_step=128)
            print(f"Update {update + 1}: loss {dqn.update(buffer, sample_size=64).loss:.4f}")
    return net


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
