"""`champion-search`: the champion's likeliest actions, tried in games redrawn from its sight."""

import numpy as np

from zombi_env.agents.bots.neural.critic_features import (
    CRITIC_WIDTH,
    as_critic_features,
    describe_secrets,
    prior_logit,
)
from zombi_env.agents.bots.neural.policy import one_blas_thread, sample
from zombi_env.agents.bots.neural.policy_file import read_policy
from zombi_env.agents.bots.neural.seat_policy import SeatPolicy
from zombi_env.agents.bots.search.rollouts import (
    assume_the_rest,
    can_go_on,
    imagine,
    play_to_choice,
)
from zombi_env.agents.bots.shipped import POLICIES
from zombi_env.agents.interface.bot import SightBot
from zombi_env.arrays import Bytes, Flags, Floats, Ints
from zombi_env.compiled import (
    BOARD_BYTES,
    MAX_PLAYERS,
    as_sight,
    as_state,
    entry,
    legal_actions,
    mix,
    score,
)
from zombi_env.engine.state import STATE_BYTES

ACTIONS_TRIED, LEAST_PROBABILITY = 3, 0.02
WORLDS = 32  # games in which each action is tried
DEPTH = 10  # choices in a rollout, after which the critic values the team's next one
WEIGHT = 50.0  # logits that a whole win is worth
CHUNK = 64  # actions tried at a time, so that a large batch takes no more memory


@entry
def _imagine(sights: Bytes, keys: Ints, games: Bytes, teams: Ints, luck: Ints, fits: Flags) -> None:
    for index in range(len(sights)):
        sight = as_sight(sights[index])
        if can_go_on(sight) and not sight.legal & ~legal_actions(sight):
            assume_the_rest(sight)
            for world in range(WORLDS):
                at = index * WORLDS + world
                teams[at], luck[at] = sight.seats[sight.table.me].team, mix(keys[index], world)
                fits[at] = imagine(sight, luck[at], as_state(games[at]))


@entry
def _advance(
    games: Bytes,
    going: Ints,
    actions: Ints,
    teams: Ints,
    sights: Bytes,
    luck: Ints,
    ours: Flags,
    values: Floats,
) -> None:
    for place in range(len(going)):
        at = going[place]
        game, sight = as_state(games[at]), as_sight(sights[at])
        if play_to_choice(game, actions[place], sight):
            ours[at], luck[at] = sight.seats[sight.table.me].team == teams[at], mix(luck[at], 1)
        else:
            values[at] = score(game.board, teams[at])


@entry
def _describe(games: Bytes, secrets: Bytes, priors: Floats, zeros: Ints) -> None:
    for at in range(len(games)):
        describe_secrets(as_state(games[at]), zeros, zeros, as_critic_features(secrets[at]))
        priors[at, 0] = prior_logit(as_state(games[at]))


def critic_values(policy: SeatPolicy, games: Bytes, sights: Bytes) -> Floats:
    """The expected score of the team to move in each game, if the policy plays every seat."""
    secrets = np.zeros((len(games), CRITIC_WIDTH), np.int8)
    priors = np.empty((len(games), 1), np.float32)
    _describe(games, secrets, priors, np.zeros(MAX_PLAYERS, np.int64))
    with one_blas_thread():
        hidden = policy.forward(*policy.encode(sights))[1]
        known = secrets[:, : policy.shape.critic_inputs]
        inner = policy.layer("critic", np.concatenate([known, hidden], 1)).clip(0)
        logits = policy.layer("value", inner) + policy.layer("prior", priors)
    values: Floats = (1 + np.tanh(logits[:, 0] / 2)) / 2  # the logistic, without overflow
    return values


class ChampionSearch(SightBot):
    """Multiplies the probability of each action that it tries by exp(WEIGHT x its value)."""

    fast = False

    def __init__(self, seed: int | None = None) -> None:
        super().__init__(seed)
        self._policy = SeatPolicy(read_policy(POLICIES / "champion-v2.safetensors")[1])

    def _try(self, seen: Bytes, actions: Ints, keys: Ints) -> Floats:
        """Each action's mean value. A world that does not fit counts 0 for all of a sight's."""
        count = len(seen) * WORLDS
        games = np.zeros((count, STATE_BYTES), np.int8)
        teams, luck = np.zeros((2, count), np.int64)
        fits, ours = np.zeros((2, count), np.bool_)
        _imagine(seen, keys, games, teams, luck, fits)
        sights = np.zeros((count, BOARD_BYTES), np.int8)
        values = np.where(fits, np.nan, 0).astype(np.float32)
        going, choices = np.flatnonzero(fits), 0
        actions = actions.repeat(WORLDS)[going]
        while len(going):
            _advance(games, going, actions, teams, sights, luck, ours, values)
            going = going[np.isnan(values[going]) & ~(ours[going] & (choices >= DEPTH))]
            if len(going):
                actions = self._policy.choose_actions(sights[going], luck[going])
            choices += 1
        if (unfinished := np.isnan(values)).any():
            values[unfinished] = critic_values(self._policy, games[unfinished], sights[unfinished])
        means: Floats = values.reshape(-1, WORLDS).mean(1)
        return means

    def _search(self, sights: Bytes, keys: Ints) -> Floats:
        usual = self._policy.action_probabilities(sights)
        ranked = np.sort(usual)
        tried = usual >= ranked[:, [-ACTIONS_TRIED]].clip(LEAST_PROBABILITY, ranked[:, -1:])
        weights = (usual * tried).astype(np.float64)
        pairs = np.argwhere(tried & (tried.sum(1, keepdims=True) > 1))
        for start in range(0, len(pairs), CHUNK):
            # With one key, a sight's actions meet the same worlds and the same luck.
            rows, actions = pairs[start : start + CHUNK].T.copy()
            weights[rows, actions] *= np.exp(WEIGHT * self._try(sights[rows], actions, keys[rows]))
        probabilities: Floats = (weights / weights.sum(1, keepdims=True)).astype(np.float32)
        return probabilities

    def choose_actions(self, sights: Bytes, keys: Ints) -> Ints:
        """An action drawn from the outcome of a search."""
        return sample(self._search(sights, keys), keys)

    def action_probabilities(self, sights: Bytes) -> Floats:
        """The outcome of one search with a fixed key, as true probabilities would take many."""
        return self._search(sights, np.zeros(len(sights), np.int64))
