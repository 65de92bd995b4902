"""An extra loss, a reward and a memory of a user's own."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from tests.train.league.own_nets import Pointer
from tests.train.runs import FLAGS, SMALL, small
from zombi_env import Batch, Game, Rules, ZombiError, named
from zombi_env.agents import load
from zombi_env.agents.interface.names import unwrapped
from zombi_env.eval import play_match
from zombi_env.eval.reports.metrics import read_metrics
from zombi_env.learning import LAST, OPEN
from zombi_env.train import train
from zombi_env.train.league.checkpoint import CHECKPOINT, Checkpoint
from zombi_env.train.league.labels import GAME, SEAT, STEP, named_labels
from zombi_env.train.league.learner import Learner
from zombi_env.train.league.ppo import Schedules
from zombi_env.train.league.samples import shuffled_rows
from zombi_env.train.support.process_group import ProcessGroup

ROOT = Path(__file__).parents[3]
HERE = __name__
LEAGUE = {"league.opponents": {"self": 1, "snapshot": 1, "exploiter": 1}}
ALONE = {"league__opponents": {"self": 1}, "league__strangers": 0, "tables__frontends": 0}


class Counting(Pointer):
    """Its memory counts its seat's choices, and it learns something from them."""

    memory_size = 2

    def __init__(self):
        super().__init__()
        self.gain = nn.Parameter(torch.ones(1))

    def forward(self, observation, memory):
        logits = super().forward(observation)
        after = memory + torch.cat([torch.ones(1), self.gain])
        return {"logits": logits, "memory": after, "count": after[:, 0], "sum": after[:, 1]}

    def extra_loss(self, outputs, labels):
        assert labels["state"]["secrets"]["ammo"].shape == labels["rooms"].shape
        return outputs["sum"]


def survive(before, after, scores):
    return 10 * (after["seats"]["alive"] - before["seats"]["alive"])


def attic(before, after, scores):
    return (after["seats"]["applied"] == 1) & (before["seats"]["applied"] != 1)


def learner_of(**changes):
    config = small(rules={"players": 6}, tables__players=[], **ALONE | changes)
    return Learner(config, ProcessGroup())


def roll_out(learner):
    (worker,), policy = learner._draw_workers(), learner.policy()
    return worker, worker.roll_out(
        policy, learner.league.line_up(policy, learner.network.policy), None
    )


def test_the_example_learns_to_predict_the_horde(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    assert len((ROOT / "examples/predict_horde.py").read_text().splitlines()) < 60
    batch, diplomat, heard, cards = Batch(512, players=6, seed=0), load("diplomat", 0), [], []
    for _ in range(150):
        batch.step(diplomat.act_batch(batch.observations, batch.masks))
        state = named(batch.states())
        told = (state["forecast"] > 0) & (state["table"]["claim"] > 0)
        told &= state["table"]["scout"] != batch.seats
        heard.append(batch.observations[told]), cards.append(state["forecast"][told])
    seen, cards = named(torch.tensor(np.concatenate(heard)).float()), np.concatenate(cards)

    def accuracy(name):
        settings = SMALL | {"reports": 0, "tables.games": 64, "league.opponents": {"diplomat": 1}}
        network = f"predict_horde:{name}"
        run = train(tmp_path / name, samples=60_000, players=6, network=network, settings=settings)
        return np.mean(load(run.policy)._module(seen)["horde"].argmax(1).numpy() + 1 == cards)

    assert accuracy("Predicting") > 0.9
    assert accuracy("Net") < 0.5


def test_labels_are_what_the_games_then_showed():
    learner = learner_of(network__module=f"{HERE}:Counting", tables__variants=0.5)
    (worker,) = learner._draw_workers()
    core, histories, advance = worker.arena.core, [], worker.arena.advance

    def watched():
        actions = worker.arena.actions.tolist()
        histories.append([(core.state(game).seed, action) for game, action in enumerate(actions)])
        advance()

    worker.arena.advance = watched
    roll_out(learner)
    samples = roll_out(learner)[1]  # the second, which has samples carried from the first
    labels, known = named_labels(samples.labels), 0
    for row in range(0, len(samples.actions), 7):
        index, step, me = samples.labels[row, [GAME, STEP, SEAT]].tolist()
        seed = histories[step][index][0]
        game, start = Game(seed=seed, rules=core.rules_of(index)), None
        for at, (its, action) in enumerate(each[index] for each in histories):
            start = len(game.record().events) if at == step else start
            if its == seed:
                game.core.take(action)
        events, day = game.record().events, named(samples.states[row])["table"]["day"]
        rooms, ballots = [-1] * 6, [-1] * 6
        for event in reversed(events[start:]):
            if event["type"] == "apply":
                rooms[(event["seat"] - me) % 6] = ("hall", "attic", "basement").index(event["room"])
            if event["type"] == "vote" and event["kind"] != "block":
                for ballot in event["ballots"]:
                    ballots[(ballot["seat"] - me) % 6] = (ballot["choice"] - me) % 6
        assert (labels["rooms"][row].tolist(), labels["ballots"][row].tolist()) == (rooms, ballots)
        hordes = [e["card"] for e in events if e["type"] == "horde" and e["day"] == day]
        assert hordes in ([], [labels["horde"][row]])
        known += bool(hordes) and max(rooms) >= 0 and max(ballots) >= 0
    assert known > 30


def test_a_memory_follows_its_seat_and_gradients_flow_back_through_it():
    learner = learner_of(network__module=f"{HERE}:Counting")
    roll_out(learner)
    _, samples = roll_out(learner)
    counts, linked = samples.memories[:, 0], samples.following >= 0
    assert (counts[samples.following[linked]] == counts[linked] + 1).all()
    assert (counts == 0).sum() > 10 < counts.max()
    rows = shuffled_rows(samples, np.random.default_rng(0))
    assert sorted(rows) == np.flatnonzero(samples.following != OPEN).tolist()
    outputs = learner.network._unrolled(samples, rows)
    assert outputs["count"].tolist() == (counts[rows] + 1).tolist()
    (slope,) = torch.autograd.grad(outputs["sum"].mean(), learner.network.own.gain)
    assert slope.item() > 3  # it is 1 if the gradient stops at each decision


def test_a_recurrent_policy_starts_each_seat_blank_in_a_match_and_from_views():
    class Watching(Counting):
        def forward(self, observation, memory):
            firsts.extend(observation["table"]["day"][memory[:, 0] == 0].tolist())
            return super().forward(observation, memory)

    firsts, bot = [], load(Watching(), 0)
    play_match(bot, "bloc", Rules(players=6), 5, 0)
    for seed in (0, 1):
        game = Game(players=6, seed=seed)
        while game.result is None:
            game.play(bot.act(game.view(game.seat)))
    assert firsts == [1] * (5 * 2 * 3 + 2 * 6)


def test_a_reward_goes_to_its_seats_latest_decision_up_to_the_games_last_step():
    learner = learner_of(guidance__reward=f"{HERE}:survive", tables__steps=1024)
    worker, samples = roll_out(learner)
    assert set(samples.rewards.tolist()) == {0, -10}
    returns = worker.outcomes.take()["return"]
    assert -10 < np.mean(returns) < -2
    assert (samples.rewards[samples.following == LAST] == -10).any()


def test_a_reward_is_learned_without_bounds_while_scores_stay_the_games(tmp_path):
    settings = SMALL | {"tables.games": 64, "league.opponents": {"self": 1, "bloc": 1}}
    run = train(
        tmp_path, config="plain", samples=60_000, players=6, reward=attic, settings=settings
    )
    points = read_metrics(tmp_path / "metrics.csv")
    returns = [point.value for point in points if point.measure == "return"]
    assert returns[-1] > 1.5 * returns[0] and returns[-1] > 1
    scores = [point for point in points if point.measure.startswith(("score/", "league/"))]
    assert scores and all(0 <= point.low <= point.high <= 1 for point in scores)
    game = Game(players=6, seed=0)
    assert load(run.policy).probabilities(game.view(game.seat))[1] > 0.9
    with pytest.raises(ZombiError, match=f"needs --reward {HERE}:attic again"):
        train(tmp_path, resume=True, samples=70_000)


def test_all_three_train_with_snapshots_and_exploiters_and_resume(tmp_path):
    own = {"network": Counting, "reward": survive}
    settings = SMALL | LEAGUE | {"league.exploiter_updates": 1}
    train(tmp_path / "a", samples=6000, players=6, settings=settings, **own)
    run = train(tmp_path / "a", resume=True, samples=9000, **own)
    assert {"snapshot.0", "exploiter.0"} <= Checkpoint.load(run.folder / CHECKPOINT).parts.keys()
    assert unwrapped(load(run.policy))._module.gain.item() < 1  # as its extra loss wants
    more = settings | {"start_from": run.policy, "league.opponents": {run.policy: 1}}
    assert train(tmp_path / "b", samples=1, players=6, network=Counting, settings=more).samples


def test_all_three_train_under_torchrun(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    command += ["--master-addr=127.0.0.1", f"--master-port={port}", "-m", "zombi_env", "train"]
    command += [*FLAGS, "--samples=5000", f"--network={HERE}:Counting", f"--reward={HERE}:survive"]
    env = {**os.environ, "GLOO_SOCKET_IFNAME": socket.if_indextoname(1)}
    subprocess.run([*command, "--out", tmp_path], cwd=ROOT, env=env, check=True, timeout=600)
    assert "loss/extra" in {point.measure for point in read_metrics(tmp_path / "metrics.csv")}


@pytest.mark.parametrize(
    ("hook", "message"),
    [
        (lambda *_: 1.0, r"gave shape \(1,\), and finite numbers of shape \(16, 6\)"),
        (lambda *_: None, "gave None"),
        (lambda before, after, scores: scores + np.nan, "gave NaN or infinity"),
        (lambda scores: scores, "raised TypeError: .* takes 1 positional argument"),
    ],
)
def test_a_bad_reward_gets_one_line(hook, message, monkeypatch):
    monkeypatch.setitem(globals(), "survive", hook)
    with pytest.raises(ZombiError, match=f"^the reward {HERE}:survive {message}"):
        roll_out(learner_of(guidance__reward=f"{HERE}:survive"))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("extra_loss", lambda _, out, labels: out["sum"].mean(), r"shape \(\), and finite losses"),
        ("extra_loss", lambda _, out, labels: out["sum"].detach(), "without a gradient"),
        ("extra_loss", lambda _, out, labels: labels["hord"], "raised KeyError: 'hord'"),
        ("memory_size", -1, "memory_size must be from 0 to 4,096"),
        ("forward", lambda net, seen, _: Pointer.forward(net, seen), 'gave none.*key "memory"'),
    ],
)
def test_a_bad_network_hook_gets_one_line(name, value, message, monkeypatch):
    monkeypatch.setattr(Counting, name, value)
    with pytest.raises(ZombiError, match=message) as raised:
        learner = learner_of(network__module=f"{HERE}:Counting")
        learner.update(Schedules.at(learner.config, 0.5))
    assert "\n" not in str(raised.value)
