"""TorchRL's PPO in one seat, sampling under the mask.

python examples/torchrl_ppo.py [UPDATES]
"""

import sys

import gymnasium
import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import GymWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from zombi_env.agents.seat import SeatEnv


def masked_seat() -> gymnasium.Env:
    """TorchRL's modules read the mask from the observation, whose counts are scaled down."""
    seat = SeatEnv(players=6, opponents="random", teammates="bloc")
    space = gymnasium.spaces.Dict(
        observation=gymnasium.spaces.Box(-1, 16, seat.observation_space.shape),
        mask=gymnasium.spaces.Box(0, 1, (seat.action_space.n,), bool),
    )
    return gymnasium.wrappers.TransformObservation(
        seat, lambda seen: {"observation": seen / 8, "mask": seat.action_masks()}, space
    )


def main(updates: int = 3) -> torch.nn.Module:
    torch.manual_seed(0)
    env = GymWrapper(masked_seat(), categorical_action_encoding=True)
    env.set_seed(0)
    features, actions = env.observation_spec["observation"].shape[0], env.action_spec.n
    actor = ProbabilisticActor(
        TensorDictModule(MLP(features, actions, num_cells=[64]), ["observation"], ["logits"]),
        in_keys=["logits", "mask"],
        distribution_class=MaskedCategorical,
        default_interaction_type="random",
        return_log_prob=True,
    )
    critic = ValueOperator(MLP(features, 1, num_cells=[64]))
    advantage = GAE(gamma=1.0, lmbda=0.95, value_network=critic)
    loss = ClipPPOLoss(actor, critic)
    optimiser = torch.optim.Adam(loss.parameters(), 1e-3)
    for update in range(updates):
        with torch.no_grad():
            steps = advantage(env.rollout(128, actor, break_when_any_done=False))
        losses = loss(steps)
        total = losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]
        optimiser.zero_grad()
        total.backward()
        optimiser.step()
        print(f"Update {update + 1}: loss {total.item():.4f}")
    return actor


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
