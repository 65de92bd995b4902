"""All that a run needs to go on, in one file: settings, network, optimiser and league."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, NonNegativeFloat, NonNegativeInt

from zombi_env.agents.bots.neural import policy_file
from zombi_env.agents.bots.neural.policy import Weights
from zombi_env.agents.bots.neural.tensor_file import flatten, nest, read_tensors, write_tensors
from zombi_env.errors import ZombiError
from zombi_env.train.league.learner import Learner
from zombi_env.train.settings import config_file
from zombi_env.train.settings.config import Config
from zombi_env.train.support.optimisers import MOMENTS, optimiser_parts, restore_optimiser
from zombi_env.train.support.process_group import ProcessGroup

CHECKPOINT = "checkpoint.safetensors"
VERSION = 3


class Spent(BaseModel):
    """How far a run has come. The last three count what was due within the present budget."""

    updates: NonNegativeInt = 0
    samples: NonNegativeInt = 0
    games: NonNegativeInt = 0
    seconds: NonNegativeFloat = 0.0
    reports: NonNegativeInt = 0
    snapshots: NonNegativeInt = 0
    exploiters: NonNegativeInt = 0

    def share_of(self, config: Config) -> float:
        """The share of the config's budget that is spent. From 1 on, the run is finished."""
        if config.samples:
            return self.samples / config.samples
        if config.games:
            return self.games / config.games
        return self.seconds / 60 / config.minutes


@dataclass(frozen=True)
class Checkpoint:
    config: Config
    spent: Spent
    parts: dict[str, Weights]  # "network", "adam.N", "muon.N", "snapshot.N" and "exploiter.N"

    @classmethod
    def of(cls, learner: Learner, spent: Spent) -> Self:
        parts = {"network": learner.network.export()}
        for kind, optimiser in learner.ppo.optimisers.items():
            parts |= optimiser_parts(kind, optimiser)
        for kind, kept in learner.league.history.items():
            parts |= {f"{kind}.{number}": weights for number, weights in enumerate(kept)}
        return cls(learner.config, spent, parts)

    def save(self, path: Path) -> None:
        config = json.dumps(config_file.to_stored(self.config))
        header = {"config": config, "spent": self.spent.model_dump_json()}
        write_tensors(path, "checkpoint", VERSION, header, flatten(self.parts))

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            header, arrays = read_tensors(path, "checkpoint", VERSION)
            # Between versions, only the config and the policies in it have changed.
            config = config_file.upgrade(json.loads(header["config"]), "its config")
            parts = {name: policy_file.upgrade(part) for name, part in nest(arrays).items()}
            return cls(config, Spent.model_validate_json(header["spent"]), parts)
        except (KeyError, ValueError) as error:
            raise ZombiError(f"cannot resume from {path}: {error!s:.300}") from None

    def changed(self, changes: dict[str, Any], total: bool = False) -> "Checkpoint":
        """Return it with other settings. `minutes` are that many more, unless they are `total`."""
        config, spent = self.config.changed(changes), self.spent
        for name in config.differences(self.config):
            if name.startswith(("network", "start_from", "ppo.optimizer", "guidance.reward")):
                raise ZombiError(f"{name} cannot change in a run that has begun")
        if "minutes" in changes and not total:
            config = config.changed({"minutes": spent.seconds / 60 + config.minutes})
        share, before = spent.share_of(config), spent.share_of(self.config)
        if share >= 1:
            raise ZombiError(
                f"the run has spent its budget, with {spent.samples:,} samples; "
                "give --minutes or a larger --samples to train more"
            )
        # A larger budget must not send a trained policy back to its teacher.
        if share < config.guidance.imitation <= before and "guidance.imitation" not in changes:
            config = config.changed({"guidance.imitation": share})
        due = {
            "reports": int(share * config.reports),
            "snapshots": min(spent.snapshots, config.league.snapshots_due(share)),
            "exploiters": min(spent.exploiters, config.league.exploiters_due(share)),
        }
        return Checkpoint(config, spent.model_copy(update=due), self.parts)

    def restore(self, group: ProcessGroup) -> Learner:
        """Rebuild the learner. Games under way are not stored, so it starts new ones."""
        try:
            learner = Learner(self.config, group, self.parts["network"], self.spent.updates)
            for name, weights in self.parts.items():
                if name.partition(".")[0] not in MOMENTS:
                    learner.network.policy(weights)
            for kind, optimiser in learner.ppo.optimisers.items():
                restore_optimiser(kind, optimiser, self.parts)
        except ZombiError:
            raise
        except (KeyError, ValueError) as error:
            raise ZombiError(f"the checkpoint does not fit the network: {error!s:.200}") from None
        for kind, kept in learner.league.history.items():
            while past := self.parts.get(f"{kind}.{len(kept)}"):
                kept.append(past)
        return learner
