"""`champion-search`: the champion's likeliest actions, tried in games sampled to fit its sight."""

import numpy as np

from zombi_env.agents.bots.neural.critic_features import (
    CRITIC_WIDTH,
    as_critic_features,
    describe_secrets,
    prior_logit,
)
from zombi_env.agents.bots.neural.policy import sample
from zombi_env.agents.bots.neural.policy_file import read_policy
from zombi_env.agents.bots.neural.seat_policy import SeatPolicy
from zombi_env.agents.bots.search.rollouts import (
    engine_can_continue,
    fill_missing_parts,
    play_to_choice,
    sample_game,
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
def _sample_games(
    sights: Bytes, keys: Ints, games: Bytes, teams: Ints, rollout_keys: Ints, fits: Flags
) -> None:
    """Sample WORLDS whole games for each sight, and mark in `fits` those that could be made."""
    for index in range(len(sights)):
        sight = as_sight(sights[index])
        if engine_can_continue(sight) and not sight.legal & ~legal_actions(sight):
            fill_missing_parts(sight)
            for world in range(WORLDS):
                at = index * WORLDS + world
                teams[at] = sight.seats[sight.table.me].team
                rollout_keys[at] = mix(keys[index], world)
                fits[at] = sample_game(sight, rollout_keys[at], as_state(games[at]))


@entry
def _step_rollouts(
    games: Bytes,
    going: Ints,
    actions: Ints,
    teams: Ints,
    sights: Bytes,
    rollout_keys: Ints,
    ours: Flags,
    values: Floats,
) -> None:
    """Play the `going` games on to their next choice, and write a finished one's score."""
    for place in range(len(going)):
        at = going[place]
        game, sight = as_state(games[at]), as_sight(sights[at])
        if play_to_choice(game, actions[place], sight):
            ours[at] = sight.seats[sight.table.me].team == teams[at]
            rollout_keys[at] = mix(rollout_keys[at], 1)
        else:
            values[at] = score(game.board, teams[at])


@entry
def _write_critic_inputs(games: Bytes, secrets: Bytes, priors: Floats, zeros: Ints) -> None:
    """Write each game's secret features, and the prior logit of its value."""
    for at in range(len(games)):
        describe_secrets(as_state(games[at]), zeros, zeros, as_critic_features(secrets[at]))
        priors[at] = prior_logit(as_state(games[at]))


def critic_values(policy: SeatPolicy, games: Bytes, sights: Bytes) -> Floats:
    """Return the critic's expected score for the team to move in each game."""
    secrets = np.zeros((len(games), CRITIC_WIDTH), np.int8)
    priors = np.empty(len(games), np.float32)
    _write_critic_inputs(games, secrets, priors, np.zeros(MAX_PLAYERS, np.int64))
    return policy.critic.values(secrets, policy.forward(*policy.encode(sights))[1], priors)


class ChampionSearch(SightBot):
    """Multiplies the probability of each action that it tries by exp(WEIGHT x its value)."""

    fast = False
    _network = "champion-v3"

    def __init__(self, seed: int | None = None) -> None:
        super().__init__(seed)
        self._policy = SeatPolicy(read_policy(POLICIES / f"{self._network}.safetensors")[1])

    def _action_values(self, seen: Bytes, actions: Ints, keys: Ints) -> Floats:
        """Return each action's mean score over rollouts. A world that does not fit counts 0."""
        count = len(seen) * WORLDS
        games = np.zeros((count, STATE_BYTES), np.int8)
        teams, rollout_keys = np.zeros((2, count), np.int64)
        fits, ours = np.zeros((2, count), np.bool_)
        _sample_games(seen, keys, games, teams, rollout_keys, fits)
        sights = np.zeros((count, BOARD_BYTES), np.int8)
        values = np.where(fits, np.nan, 0).astype(np.float32)
        going, choices = np.flatnonzero(fits), 0
        actions = actions.repeat(WORLDS)[going]
        while len(going):
            _step_rollouts(games, going, actions, teams, sights, rollout_keys, ours, values)
            going = going[np.isnan(values[going]) & ~(ours[going] & (choices >= DEPTH))]
            if len(going):
                actions = self._policy.choose_actions(sights[going], rollout_keys[going])
            choices += 1
        if (unfinished := np.isnan(values)).any():
            values[unfinished] = critic_values(self._policy, games[unfinished], sights[unfinished])
        means: Floats = values.reshape(-1, WORLDS).mean(1)
        return means

    def _searched_probabilities(self, sights: Bytes, keys: Ints) -> Floats:
        """Return the champion's likeliest actions' probabilities, reweighted by rollouts."""
        usual = self._policy.action_probabilities(sights)
        ranked = np.sort(usual)
        tried = usual >= ranked[:, [-ACTIONS_TRIED]].clip(LEAST_PROBABILITY, ranked[:, -1:])
        weights = (usual * tried).astype(np.float64)
        pairs = np.argwhere(tried & (tried.sum(1, keepdims=True) > 1))
        for start in range(0, len(pairs), CHUNK):
            # With one key, a sight's actions meet the same worlds and random numbers.
            rows, actions = pairs[start : start + CHUNK].T.copy()
            values = self._action_values(sights[rows], actions, keys[rows])
            weights[rows, actions] *= np.exp(WEIGHT * values)
        probabilities: Floats = (weights / weights.sum(1, keepdims=True)).astype(np.float32)
        return probabilities

    def choose_actions(self, sights: Bytes, keys: Ints) -> Ints:
        """Search from each sight, and sample an action from the result."""
        return sample(self._searched_probabilities(sights, keys), keys)

    def action_probabilities(self, sights: Bytes) -> Floats:
        """Return the result of one search with a fixed key. True probabilities would take many."""
        return self._searched_probabilities(sights, np.zeros(len(sights), np.int64))


class ChampionSearchV2(ChampionSearch):
    """The same with `champion-v2`, to end the games and tournaments that were begun with it."""

    _network = "champion-v2"
