from collections import Counter

import numpy as np
import pytest
import torch

from tests.agents.positions import choices
from tests.train.runs import small
from zombi_env import Batch, Game, Rules, move_to_actions
from zombi_env.agents import load
from zombi_env.agents.bots.neural.critic_features import CRITIC_WIDTH
from zombi_env.agents.bots.neural.features import TableFeatures
from zombi_env.agents.bots.neural.featurize import features_of
from zombi_env.agents.bots.neural.policy import masked_softmax
from zombi_env.agents.bots.neural.policy_file import write_policy
from zombi_env.agents.bots.neural.seat_policy import Shape
from zombi_env.agents.bots.search import policy_search
from zombi_env.agents.interface.agent import WAIT
from zombi_env.agents.table.arena import Arena
from zombi_env.compiled import Phase, as_sight, entry
from zombi_env.eval.match import play_match
from zombi_env.learning import LAST, OPEN, estimate_advantages
from zombi_env.train.league import rollout, variety
from zombi_env.train.league.learner import Learner
from zombi_env.train.league.matchmaking import LEARNER
from zombi_env.train.league.network import SeatNetwork
from zombi_env.train.league.ppo import Schedules, subsample
from zombi_env.train.league.shaping import Kind, costs_by_kind, label_actions
from zombi_env.train.settings.config import Guidance
from zombi_env.train.support.process_group import ProcessGroup
from zombi_env.views.to_sight import to_sight


def test_advantages_match_a_case_worked_by_hand():
    # One seat decides at 0, 2 and 4, then wins. Another decides at 1 and 3, and play goes on.
    following = np.array([2, 3, 4, OPEN, LAST])
    values = np.array([0.2, 0.5, 0.4, 0.1, 0.8], np.float32)
    scores, found = np.array([0, 0, 0, 0, 1], np.float32), np.empty(5, np.float32)
    estimate_advantages(following, values, scores, 0.5, found)
    assert found == pytest.approx([0.45, -0.4, 0.5, 0, 0.2])


def test_subsampling_drops_only_likely_choices_and_keeps_each_kinds_weight():
    probabilities = np.repeat(np.float32([0.1, 0.6, 0.9, 1]), 50_000)
    rng, advantages = np.random.default_rng(0), np.tile(np.float32([0, 2]), 100_000)
    weights = subsample(probabilities, advantages, 0.15, 1, rng).reshape(4, -1)
    assert (weights > 0).mean(1) == pytest.approx([1, 1, 0.3, 0.15], abs=0.01)
    assert weights.mean(1) == pytest.approx([1] * 4, abs=0.03)
    assert (subsample(probabilities, advantages, 1, 1, rng) == 1).all()
    small, large = subsample(probabilities, advantages, 1, 0.25, rng).reshape(-1, 2).T
    assert ((small > 0).mean() + (large > 0).mean()) / 2 == pytest.approx(0.25, abs=0.01)
    assert (large > 0).mean() > 5 * (small > 0).mean()
    assert (small.mean(), large.mean()) == pytest.approx((1, 1), abs=0.04)


def test_each_kind_of_action_costs_what_its_setting_says():
    plain = {"silence": 4, "dissent": 5, "offer": 7, "hand_back": 8, "refusal": 9, "disloyalty": 10}
    guidance = Guidance(broken_promise=1, false_claim=3, **plain)
    costs = dict(zip((kind.word for kind in Kind), costs_by_kind(guidance, 2), strict=True))
    doubled = {"illegal": 0, "plain": 0, "broken_promise": 2, "false_claim": 6}
    assert costs == doubled | plain


def test_refusals_and_disloyal_ballots_are_labelled_as_the_view_shows_them():
    found = Counter()
    for seed in range(12):
        game, bot = Game(players=9, seed=seed), load("random", seed)
        while game.result is None:
            view, kinds = game.view(game.seat), np.zeros(42, np.int8)
            label(to_sight(view), kinds)
            question, ours = view.question, view.players[view.seat].team
            team = {seat for seat, player in enumerate(view.players) if player.team == ours}
            offer = getattr(question, "offer", None)
            avoidable = question.type != "block" and getattr(question, "kind", "") == "victim"
            avoidable = avoidable and not team >= set(question.candidates)
            for move in view.legal_moves:
                kind = kinds[move_to_actions(move, view)[0]]
                victim = offer.choice if move.type == "accept" else move.choice
                refuses = move.type == "decline" and offer.seat in team
                in_vain = refuses and view.talk.pledges[view.seat] == offer.choice
                assert (kind == Kind.REFUSAL) == (refuses and not in_vain)
                if kind != Kind.BROKEN_PROMISE:
                    assert (kind == Kind.DISLOYALTY) == (in_vain or (avoidable and victim in team))
                found[kind] += 1
            game.play(bot.act(view))
    assert min(found[Kind.REFUSAL], found[Kind.DISLOYALTY]) > 50


@entry
def label(sight, kinds):
    label_actions(as_sight(sight), False, kinds)


def roll_out(table, learner):
    policy = learner.policy()
    return table.roll_out(policy, learner.league.line_up(policy, learner.network.policy), None)


def test_a_defector_is_told_so_and_pays_no_cost_and_no_bot_in_play_is_one():
    config = small(league__defectors=1, tables__games=64, guidance__pledge_noise=1)
    learner = Learner(config, ProcessGroup())
    table = rollout.RolloutWorker(Rules(), config, learner.league, learner.network)
    samples = roll_out(table, learner)
    defector = samples.tables.view(TableFeatures)["defector"][:, 0] == 1
    assert defector.mean() == pytest.approx(1 / 3, abs=0.05)
    assert samples.kinds[defector].max() == Kind.PLAIN
    costly = {Kind.BROKEN_PROMISE, Kind.FALSE_CLAIM, Kind.DISSENT}
    assert costly <= set(samples.kinds[~defector].flat)
    [(_, sights, _)] = choices(table.arena.core)
    assert not features_of(sights)[0].view(TableFeatures)["defector"].any()


def test_at_a_frontends_table_the_others_are_those_who_stand_for_people():
    config = small(
        tables__games=200,
        tables__frontends=0.5,
        league__strangers=0,
        league__defectors=0,
        league__opponents={"liar": 1},
        league__teammates={"bloc": 1},
    )
    league = (learner := Learner(config, ProcessGroup())).league
    arena = rollout.RolloutWorker(Rules(), config, league, learner.network).arena
    frontends, others = np.array(league.names)[arena.seating].reshape(2, 100, 9)
    assert set(frontends.flat) == {"self", "bloc"}
    assert set(others.flat) == {"self", "liar"}
    assert ((frontends == "self").sum(1) < 3).mean() == pytest.approx(0.8, abs=0.12)
    assert ((others == "self").sum(1) == 3).all()


@pytest.mark.parametrize(("frontends", "share"), [(0, 0), (1, np.mean(variety.WHIMS) / 150)])
def test_only_at_a_frontends_table_do_the_others_stray_from_their_rooms(
    frontends, share, monkeypatch
):
    pools = {"league__opponents": {"bloc": 1}, "league__teammates": {"bloc": 1}}
    config = small(tables__games=200, tables__frontends=frontends, **pools)
    learner, strayed = Learner(config, ProcessGroup()), []
    table = rollout.RolloutWorker(Rules(), config, learner.league, learner.network)
    arena, core, advance = table.arena, table.arena.core, table.arena.advance

    def watched_advance():
        scripted = arena.seating[np.arange(len(core)), core.seats] != LEARNER
        applying = [core.state(game).board.table.phase == Phase.APPLY for game in range(len(core))]
        own = np.zeros(len(core), np.int64)
        for games, sights, keys in choices(core):
            own[games] = load("bloc").choose_actions(sights, keys)
        strayed.extend((arena.actions != own)[scripted & applying])
        advance()

    monkeypatch.setattr(arena, "advance", watched_advance)
    roll_out(table, learner)
    assert np.mean(strayed) == pytest.approx(share, rel=0.25)


def test_each_decision_leads_to_its_own_seats_next_and_then_to_its_teams_score(monkeypatch):
    config = small(tables__steps=1500, tables__games=4)
    learner, made, ends = Learner(config, ProcessGroup()), [], {}
    table = rollout.RolloutWorker(Rules(), config, learner.league, learner.network)
    batch, ask, step = table.arena.core, table.arena.ask, table.arena.core.step
    played = [0] * 4

    def watched_ask(wait_for_all):
        ask(wait_for_all)
        games = np.flatnonzero(table.arena.actions == WAIT)
        made.extend((game, played[game], batch.seats[game]) for game in games)

    def watched_step(actions):
        step(actions)
        for game in batch.done.nonzero()[0]:
            ends[game, played[game]] = batch.rewards[game].copy()
            played[game] += 1

    monkeypatch.setattr(table.arena, "ask", watched_ask)
    monkeypatch.setattr(batch, "step", watched_step)
    samples = roll_out(table, learner)
    assert len(ends) >= 4
    for index, (game, number, seat) in enumerate(made):
        if (game, number, seat) in made[index + 1 :]:
            assert samples.following[index] == made.index((game, number, seat), index + 1)
        elif (game, number) in ends:
            assert samples.following[index] == LAST
            assert samples.rewards[index] == ends[game, number][seat]
        else:
            assert samples.following[index] == OPEN
    assert ((samples.kinds != Kind.ILLEGAL).sum(1) > 1).all()


def test_cutting_the_games_into_rollouts_loses_no_decision_and_no_score():
    found = []
    for steps, rollouts in (1536, 1), (64, 24):
        config = small(tables__steps=steps, tables__games=4)
        learner = Learner(config, ProcessGroup())
        table = rollout.RolloutWorker(Rules(), config, learner.league, learner.network)
        closed = []
        for samples in (roll_out(table, learner) for _ in range(rollouts)):
            for row in (samples.following != OPEN).nonzero()[0]:
                after = samples.following[row]
                outcome = samples.rewards[row] if after == LAST else samples.values[after]
                closed.append((samples.rest[row].tobytes(), samples.actions[row], outcome))
        found.append(sorted(closed))
    assert len(found[0]) > 1000 and found[0] == found[1]


@pytest.mark.parametrize("players", [6, 9, 16])
def test_a_policy_file_gives_the_probabilities_of_torch(tmp_path, players):
    torch.manual_seed(0)
    network = SeatNetwork(Shape(8, 16, 8))
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    write_policy(tmp_path / "p.safetensors", "seats", network.export())
    batch = Batch(300, seed=0, players=players)
    for _ in range(150):
        batch.step(batch.random_actions())
    [(_, sights, _)] = choices(batch.core)
    expected = masked_softmax(sights, network(*features_of(sights))[0].detach().numpy())
    assert (expected.max(1) > 0.8).any()
    assert load(tmp_path / "p.safetensors").action_probabilities(sights) == pytest.approx(
        expected, abs=1e-4
    )


def train(config, updates):
    learner = Learner(config, ProcessGroup())
    for _ in range(updates):
        learner.update(Schedules.at(config, 0))
    return learner


def test_reward_alone_teaches_it_to_beat_random_in_a_short_game():
    rules = {"players": 6, "talk": "none", "max_days": 2}
    config = small(
        rules=rules, league__opponents={"random": 1}, tables__games=256, ppo__minibatch=1024,
        ppo__learning_rate=(5e-3, 5e-3), network__trunk=32, network__hidden=32,
    )  # fmt: skip
    before, after = (
        play_match(train(config, updates).policy(), "random", Rules(**rules), 500, 0).estimate
        for updates in (0, 20)
    )
    assert before.low < 0.5 < before.high
    assert after.low > 0.6


def test_the_cost_of_a_broken_promise_teaches_it_to_keep_them():
    settings = {"tables__games": 128, "ppo__learning_rate": (5e-3, 5e-3), "network__seat": 16}
    kept = []
    for cost in (0, 1):
        policy = train(small(**settings, guidance__broken_promise=cost), 6).policy()
        kept.append(play_match(policy, policy, Rules(), 10, 0).conduct["pledges_kept_rate"])
    assert kept[0] < 0.7 and kept[1] > 0.9


def test_the_costs_of_deceit_double_late_in_a_run():
    config = small(
        guidance__broken_promise=0.2, guidance__stern_from=0.5, ppo__learning_rate=(0, 0)
    )
    early, late = (
        Learner(config, ProcessGroup()).update(Schedules.at(config, at))[1]["loss/cost"]
        for at in (0.49, 0.5)
    )
    assert late == pytest.approx(2 * early) and early > 0


def test_imitation_learns_the_teachers_moves():
    config = small(
        guidance__imitation=0.5, guidance__teacher="bloc", tables__games=128, network__trunk=32
    )
    assert train(config, 6).update(Schedules.at(config, 0))[1]["loss/teacher_loss"] < 0.4


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_a_seed_repeats_a_run_over_several_tables_and_options(precision):
    settings = {"tables__players": [6, 13], "tables__variants": 1, "tables__per_update": 2}
    first, again, other = (
        train(small(**settings, precision=precision, seed=seed), 2).network.export()
        for seed in (1, 1, 2)
    )
    assert all(np.array_equal(first[name], again[name]) for name in first)
    assert not np.array_equal(first["seat.weight"], other["seat.weight"])


def test_a_trained_policy_plays_whole_moves_from_views():
    bot, game = train(small(), 1).policy(), Game(seed=0, players=7, talk="whispers", max_days=3)
    while game.seat is not None:
        view = game.view(game.seat)
        assert sum(bot.probabilities(view)) == pytest.approx(1, abs=1e-4)
        game.play(bot.act(view))


def test_search_reads_the_critic_as_the_trainer_does():
    arena = Arena(Batch(32, seed=0).core, [policy := load("champion-v2")])
    for _ in zip(range(200), arena.play(), strict=False):
        [(games, sights, _)] = choices(arena.core)
    rows = arena.core.rows[games]
    secrets, zeros = np.zeros((len(rows), CRITIC_WIDTH), np.int8), np.zeros(9, np.int64)
    priors = np.empty(len(rows), np.float32)
    policy_search._write_critic_inputs(rows, secrets, priors, zeros)
    network = SeatNetwork(policy.shape)
    network.take(policy.weights)
    judged = network.value_logits(network(*features_of(sights))[1], secrets, priors).sigmoid()
    found = policy_search.critic_values(policy, rows, sights)
    assert found == pytest.approx(judged.detach().numpy(), abs=1e-4)
    assert found.std() > 0.01
