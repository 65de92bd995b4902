"""The compiled loss, backpropagation and Muon, each against plain torch."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from torch.nn import functional

from tests.train.runs import small
from zombi_env.agents import load
from zombi_env.train.league.learner import Learner
from zombi_env.train.league.loss import FIGURES, Estimates, Piece, Terms
from zombi_env.train.league.shaping import Kind
from zombi_env.train.support.optimisers import Muon
from zombi_env.train.support.process_group import ProcessGroup

TERMS = Terms(
    0.9, 0.05, 0.3, 2.0, 0.2, 0.0, np.float32([0, 0, 0.3, 0.1, 0.03, 0.06, 0.2, 0.5, 0.15, 0.6])
)


def network_and_piece(players=9, widths=(8, 16, 8, 8), rows=203):
    """A network that has moved since it played, so that some of PPO's ratios are clipped."""
    names = (f"network__{name}" for name in ("seat", "trunk", "hidden", "critic_width"))
    config = small(tables__players=[players], **dict(zip(names, widths, strict=True)))
    learner, rng = Learner(config, ProcessGroup()), np.random.default_rng(0)
    policy, [worker] = learner.policy(), learner._draw_workers()
    bots = learner.league.line_up(policy, learner.network.policy)
    samples = worker.roll_out(policy, bots, load("diplomat"))
    torch.manual_seed(0)
    with torch.no_grad():
        for parameter in learner.network.parameters():
            parameter += torch.randn_like(parameter) * len(parameter) ** -0.5
    count = len(samples.actions)
    draws = rng.normal(size=count), rng.random(count), rng.random(count) + 1
    estimates = Estimates(*(each.astype(np.float32) for each in draws))
    figures = np.zeros(len(FIGURES), np.float32)
    return learner.network, Piece(samples, estimates, rng.permutation(count)[:rows], TERMS, figures)


def plain_loss(network, piece):
    """Return the summed loss, and the summed FIGURES."""
    samples = type(piece.samples)._make(each[piece.rows] for each in piece.samples)
    advantages, targets, weights = (torch.tensor(each[piece.rows]) for each in piece.estimates)
    logits, hidden = network(samples.tables, samples.rest)
    logs = logits.masked_fill(torch.tensor(samples.kinds == Kind.ILLEGAL), -1e9).log_softmax(1)
    rows = np.arange(len(logs))
    ratio = logs[rows, samples.actions].exp() / torch.tensor(samples.probabilities)
    gain = torch.minimum(ratio * advantages, ratio.clamp(0.8, 1.2) * advantages)
    gain = torch.where(advantages < 0, gain.maximum(3 * advantages), gain)
    values = network.value_logits(hidden, samples.critic_features, samples.priors)
    found = {
        "entropy": -(logs.exp() * logs).sum(1),
        "value_loss": functional.binary_cross_entropy_with_logits(
            values, targets, reduction="none"
        ),
        "kl": ratio - 1 - (ratio + 1e-8).log(),
        "clipped": (ratio - 1).abs() > 0.2,
        "teacher_loss": -logs[rows, samples.teacher_actions],
        "cost": (logs.exp() * torch.tensor(TERMS.costs[samples.kinds])).sum(1),
        "extra": torch.zeros(()),
    }
    loss = found["cost"] - 0.9 * gain - 0.05 * found["entropy"]
    loss = loss + 0.3 * found["teacher_loss"] + 2 * found["value_loss"]
    return (weights * loss).sum(), [(weights * found[name]).sum().item() for name in FIGURES]


def assert_gradients_are_plain(differentiate, network, piece):
    loss, figures = plain_loss(network, piece)
    wanted = torch.autograd.grad(loss, list(network.parameters()))
    for found, plain in zip(differentiate(piece), wanted, strict=True):
        assert plain.abs().max() > 0
        assert (found - plain).abs().max() < 1e-4 * plain.abs().max()
    assert piece.figures == pytest.approx(figures, rel=1e-3)


@pytest.mark.parametrize("players", [6, 9, 16])
@pytest.mark.parametrize("widths", [(8, 16, 8, 8), (64, 128, 64, 64), (65, 200, 130, 70)])
def test_compiled_backpropagation_gives_the_gradients_of_a_plain_loss(players, widths):
    network, piece = network_and_piece(players, widths)
    assert_gradients_are_plain(network.differentiator(False), network, piece)
    assert 0.05 < piece.figures[FIGURES.index("clipped")] / 1.5 / len(piece.rows) < 0.95


def test_so_does_autograd_behind_the_compiled_loss():
    network, piece = network_and_piece()
    assert_gradients_are_plain(network.autograd, network, piece)


def test_so_does_plain_python():
    code = f"""
from {__name__} import *
network, piece = network_and_piece(6, rows=20)
assert_gradients_are_plain(network.differentiator(False), network, piece)
"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)


def test_bf16_gives_nearly_the_same_gradients():
    network, piece = network_and_piece()
    rough, exact = (
        torch.cat([each.flatten() for each in network.autograd(piece, bf16)])
        for bf16 in (True, False)
    )
    assert 0.95 < functional.cosine_similarity(rough, exact, 0) < 1


@pytest.mark.parametrize("shape", [(20, 50), (50, 20)])
def test_muon_steps_as_torchs_does(shape):
    torch.manual_seed(0)
    ours, theirs = (torch.nn.Parameter(torch.zeros(shape)) for _ in range(2))
    settings = {"momentum": Muon.MOMENTUM, "weight_decay": Muon.DECAY}
    optimisers = (
        Muon([ours]),
        torch.optim.Muon([theirs], adjust_lr_fn="match_rms_adamw", **settings),
    )
    for _ in range(3):
        ours.grad = theirs.grad = torch.randn(shape)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = 0.01
            optimiser.step()
    assert (ours - theirs).norm() < 0.03 * theirs.norm()  # torch's multiplies in bf16
