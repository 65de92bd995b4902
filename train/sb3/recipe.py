"""Self-play with MaskablePPO, against `bloc` and snapshots of the learner's own past."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import KVWriter, Logger

from zombi_env.agents.bots.neural.flat_policy import FlatPolicy, Inputs, flat_weights
from zombi_env.agents.bots.neural.policy import Weights
from zombi_env.agents.bots.neural.policy_file import write_policy
from zombi_env.rules import Rules
from zombi_env.train.convert import actor_layers
from zombi_env.train.sb3.checkpoint import CHECKPOINT, Checkpoint, read_checkpoint, write_checkpoint
from zombi_env.train.sb3.inputs import Encoded, chosen_inputs
from zombi_env.train.settings.config import Config
from zombi_env.train.support.device import find_device
from zombi_env.train.support.folder import claim, other_settings_error, write_versions
from zombi_env.train.support.optimisers import stop_if_diverged
from zombi_env.train.support.run_log import RunLog
from zombi_env.train.vec_env import SeatVecEnv

GAMES, STEPS, MINIBATCH = 512, 64, 2048  # one update learns from GAMES x STEPS decisions, once
FIRST_RATE, LAST_RATE = 2e-3, 2e-4  # the learning rate falls evenly over the minutes given
LAYERS = {"pi": [128, 128], "vf": [128, 64]}
SNAPSHOT_EVERY = 8  # updates; the files are written as often
SNAPSHOTS = 16  # kept at most


def train_sb3(
    config: Config, out: Path, resume: bool = False, restartable: bool = False
) -> tuple[int, float]:
    """Train for the config's minutes, at least one update. Return the steps and minutes spent."""
    find_device(config.device)  # before the folder is made
    resume |= restartable and (out / CHECKPOINT).is_file()
    with claim(out, CHECKPOINT, resume):
        saved = read_checkpoint(out, Rules(**config.rules), config.seed) if resume else None
        if saved and restartable and saved.seed != config.seed:
            raise other_settings_error(out, "seed", saved.seed, config.seed)
        before = saved.seconds if saved and restartable else 0
        if saved and before >= 60 * config.minutes:
            return saved.steps, before / 60
        return _train(config, out, saved, before)


def _train(config: Config, out: Path, saved: Checkpoint | None, before: float) -> tuple[int, float]:
    """Train and save until the minutes are over, of which `before` seconds are already spent."""
    began, minutes, rules = time.monotonic() - before, config.minutes, Rules(**config.rules)
    # A resumed run must not deal the same games again.
    rng = np.random.default_rng([config.seed, saved.steps if saved else 0])
    games = SeatVecEnv(GAMES, whole_team=True, dtype="int8", rules=rules)
    inputs = chosen_inputs(rules.players)
    model = _new_maskable_ppo(Encoded(games, inputs), int(rng.integers(2**32)), config.device)
    snapshots = saved.restore(model) if saved else [_actor_weights(model, inputs)]
    first_seed = saved.seed if saved else config.seed

    def save() -> None:
        write_checkpoint(out, rules, model, snapshots, spent * 60 * minutes, first_seed)
        notes = {"algo": "sb3", "steps": str(model.num_timesteps)}
        write_policy(out / "policy.safetensors", "flat", snapshots[-1], [rules], **notes)

    spent = before / 60 / minutes
    save()  # first, so that a folder with any file in it can be resumed
    write_versions(out)
    log = _Log(out / "logs", model.num_timesteps)
    model.set_logger(Logger(None, [log]))
    with _lean_torch(), contextlib.closing(log):
        while spent < 1:
            older = snapshots[rng.integers(len(snapshots))]
            games.set_opponents(["bloc", FlatPolicy(snapshots[-1]), FlatPolicy(older)])
            for _ in range(SNAPSHOT_EVERY):
                _update(model, FIRST_RATE + spent * (LAST_RATE - FIRST_RATE))
                spent = (time.monotonic() - began) / (60 * minutes)
                log.advance(spent, f"{model.num_timesteps:,} steps")
                if spent >= 1:
                    break
            if len(snapshots) == SNAPSHOTS:
                del snapshots[rng.integers(SNAPSHOTS - 1)]
            snapshots.append(_actor_weights(model, inputs))
            save()
    return model.num_timesteps, spent * minutes


class _Log(RunLog, KVWriter):
    """Takes the figures that Stable-Baselines3 logs."""

    def write(self, values: dict[str, Any], excluded: dict[str, Any], step: int = 0) -> None:
        self.add(step, {k: float(v) for k, v in values.items() if "tensorboard" not in excluded[k]})


def _new_maskable_ppo(env: Encoded, seed: int, device: str) -> MaskablePPO:
    return MaskablePPO(
        "MlpPolicy",
        env,
        n_steps=STEPS,
        batch_size=MINIBATCH,
        n_epochs=1,  # games are cheaper than passes through the network
        gamma=1,  # the score comes at the end, so a discount would be a tax on talking
        ent_coef=0.01,
        stats_window_size=1000,
        policy_kwargs={"net_arch": LAYERS, "activation_fn": torch.nn.ReLU},
        seed=seed,
        device=find_device(device),
    )


def _update(model: MaskablePPO, rate: float) -> None:
    """Play one rollout, and learn from it at this learning rate."""
    model.lr_schedule = lambda _: rate
    model.learn(GAMES * STEPS, reset_num_timesteps=False, log_interval=2)
    stop_if_diverged("weights", model.policy.named_parameters())
    model.dump_logs(1)  # after the update, where SB3 would leave its losses for the next one


def _actor_weights(model: MaskablePPO, inputs: Inputs) -> Weights:
    """A copy of the model's actor, as a policy file holds it."""
    state = {name: value.cpu().numpy().copy() for name, value in model.policy.state_dict().items()}
    return flat_weights(inputs, actor_layers(state), "relu")


@contextlib.contextmanager
def _lean_torch() -> Iterator[None]:
    """Give torch one thread and turn off its distributions' checks. Both only slow this down."""
    distribution = torch.distributions.Distribution
    threads, validates = torch.get_num_threads(), distribution._validate_args
    torch.set_num_threads(1)
    distribution.set_default_validate_args(False)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        distribution.set_default_validate_args(validates)
