"""What all trained policies share: from a network's logits to probabilities and actions."""

import abc
import functools
import math
from collections.abc import Iterable, Mapping

import numpy as np

from zombi_env.agents.bots.neural.critic import Critic
from zombi_env.agents.bots.neural.manners import with_manners
from zombi_env.agents.interface.bot import ACTIONS, CERTAIN, SightBot
from zombi_env.arrays import Bytes, Floats, Ints
from zombi_env.compiled import as_sight, entry, lowest_bit
from zombi_env.rules import DERIVED_DEFAULTS, Rules

Weights = dict[str, Floats]
MANNERS = "manners"


@entry
def _masked_softmax_into(sights: Bytes, logits: Floats, probabilities: Floats) -> None:
    for index in range(len(sights)):
        legal, row, out = as_sight(sights[index]).legal, logits[index], probabilities[index]
        left = known = legal & ((1 << len(row)) - 1)
        top, total = -math.inf, 0.0
        while left:
            top = max(top, row[lowest_bit(left)])
            left &= left - 1
        left = known
        while left:
            out[lowest_bit(left)] = math.exp(row[lowest_bit(left)] - top)
            total += out[lowest_bit(left)]
            left &= left - 1
        for action in range(len(row)):
            out[action] = out[action] / total if total > 0 else 0
        if not total > 0:  # house rules left only actions that the network does not have
            out[lowest_bit(legal)] = 1


@entry
def _sample_into(probabilities: Floats, keys: Ints, actions: Ints) -> None:
    """Inverse-CDF sampling, with the top 53 bits of each key as the uniform number."""
    for index in range(len(probabilities)):
        left = (keys[index] >> 10) / 2.0**53
        for action in range(probabilities.shape[1]):
            if probabilities[index, action] > 0:
                actions[index] = action
                left -= probabilities[index, action]
                if left < 0:
                    break


def masked_softmax(sights: Bytes, logits: Floats) -> Floats:
    """The softmax over each sight's legal actions."""
    probabilities = np.zeros((len(sights), ACTIONS), np.float32)
    _masked_softmax_into(sights, np.ascontiguousarray(logits, np.float32), probabilities)
    return probabilities


def sample(probabilities: Floats, keys: Ints) -> Ints:
    """Draw an action from each row of probabilities, with that row's random 63-bit key."""
    actions = np.empty(len(probabilities), np.int64)
    _sample_into(probabilities, keys, actions)
    return actions


def option_values(tables: Iterable[Rules]) -> dict[str, list[str]]:
    """Return the values that each option has at these tables, written as on a command line."""
    values: dict[str, set[str]] = {}
    for rules in tables:
        for name, value in rules:
            text = "+".join(map(str, value)) if name == "teams" else str(value).lower()
            values.setdefault(name, set()).add(text)
    return {
        name: sorted(found, key=lambda text: (len(text), text)) for name, found in values.items()
    }


class Policy(SightBot):
    """A trained network. It has manners if its weights have an array of that name."""

    network: str  # its kind, as policy files name it
    trained_rules: Mapping[str, list[str]] = {}  # as `option_values` gives them, if its file says

    def __init__(self, weights: Weights, seed: int | None = None) -> None:
        """Raises ValueError or KeyError if the weights do not fit the network."""
        super().__init__(seed)
        self.weights, self.has_manners = weights, MANNERS in weights

    def unfamiliar(self, rules: Rules) -> list[str]:
        phrases = {
            name: f"trained with {name}={' or '.join(known):.80}, not {value}"
            for name, (value,) in option_values([rules]).items()
            if (known := self.trained_rules.get(name)) and value not in known
        }
        implied = DERIVED_DEFAULTS if "players" in phrases else ()
        return [phrase for name, phrase in phrases.items() if name not in implied]

    @abc.abstractmethod
    def logits(self, sights: Bytes) -> Floats:
        """Return unmasked logits: a row for each sight, at most ACTIONS wide."""

    def action_probabilities(self, sights: Bytes) -> Floats:
        if not self.has_manners:
            return masked_softmax(sights, self.logits(sights))
        forced, free, seen, narrow = with_manners(sights, np.zeros(len(sights), np.bool_))
        probabilities = CERTAIN[forced]
        if len(free):
            probabilities[free] = masked_softmax(narrow, self.logits(seen))
        return probabilities

    def choose_actions(self, sights: Bytes, keys: Ints) -> Ints:
        return sample(self.action_probabilities(sights), keys)


class LeaguePolicy(Policy):
    """A policy that the league can train."""

    memory_size = 0  # the floats that each seat carries from one choice to its next

    @property
    @abc.abstractmethod
    def critic_inputs(self) -> int:
        """How many CriticFeatures its critic reads."""

    @functools.cached_property
    def critic(self) -> Critic:
        return Critic(self.weights, self.critic_inputs)

    @abc.abstractmethod
    def encode(self, sights: Bytes) -> tuple[Bytes, Bytes]:
        """Return the table's features, and the network's other input, a row for each sight."""

    @abc.abstractmethod
    def forward(self, tables: Bytes, rest: Bytes) -> tuple[Floats, Floats]:
        """From `encode`'s arrays, return the logits and the critic's input besides the secrets."""

    def step(self, tables: Bytes, rest: Bytes, memory: Floats) -> tuple[Floats, Floats, Floats]:
        """Like `forward`, with each row's memory. It also returns the memory afterwards."""
        return *self.forward(tables, rest), memory
