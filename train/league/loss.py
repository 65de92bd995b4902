"""PPO's loss with the trainer's guidance, as its gradient at the network's outputs.

For one sample, the loss is its importance weight times

    expected cost - policy * clipped gain - entropy * H
        + imitation * teacher's cross-entropy + value * critic's cross-entropy

In torch, its many small operations would take as long as the whole network.
"""

import math
from typing import NamedTuple

from zombi_env.arrays import Floats, Ints
from zombi_env.compiled import clear_bytes, entry, lowest_bit, rule
from zombi_env.train.league.samples import Samples
from zombi_env.train.league.shaping import Kind

FIGURES = ("entropy", "value_loss", "kl", "clipped", "teacher_loss", "cost", "extra")
EXTRA = FIGURES.index("extra")
DUAL_CLIP = 3  # PPO's own clip leaves the loss unbounded when a rare bad action has become likelier


class Terms(NamedTuple):
    """The weights of the loss's terms, PPO's clipping range, and the cost of each Kind."""

    policy: float
    entropy: float
    imitation: float
    value: float
    clip: float
    own_reward: float  # if it is 1, values have no bounds
    costs: Floats


class Estimates(NamedTuple):
    """An entry for each of a rollout's samples."""

    advantages: Floats  # normalised
    value_targets: Floats
    weights: Floats  # from `subsample`


class Piece(NamedTuple):
    """Some rows of a minibatch, with all that their loss needs."""

    samples: Samples
    estimates: Estimates
    rows: Ints
    terms: Terms
    figures: Floats  # the FIGURES are added to it, as importance-weighted sums


@rule
def value_gradient(piece: Piece, row: int, logit: float) -> float:
    """Return the gradient of the critic's loss at its output: cross-entropy, or else Huber's."""
    target, weight = piece.estimates.value_targets[row], piece.estimates.weights[row]
    if piece.terms.own_reward:
        slope = min(max(logit - target, -1.0), 1.0)
        piece.figures[1] += weight * slope * (logit - target - slope / 2)
        return float(weight * piece.terms.value * slope)
    softplus = max(logit, 0) + math.log1p(math.exp(-abs(logit)))
    piece.figures[1] += weight * (softplus - target * logit)
    gradient: float = weight * piece.terms.value * (math.exp(logit - softplus) - target)
    return gradient


@rule
def policy_gradient(piece: Piece, row: int, logits: Floats, gradient: Floats) -> None:
    """Write the gradient of the other terms at the policy's logits."""
    samples, terms, kinds = piece.samples, piece.terms, piece.samples.kinds[row]
    advantage, weight = piece.estimates.advantages[row], piece.estimates.weights[row]
    legal, top = 0, -math.inf
    for action in range(len(kinds)):
        legal |= (kinds[action] != Kind.ILLEGAL) << action
        top = max(top, logits[action] if kinds[action] != Kind.ILLEGAL else top)

    clear_bytes(gradient, gradient.nbytes)  # it holds the softmax's numerators at first
    total = mean_logit = cost = 0.0
    left = legal
    while left:
        action = lowest_bit(left)
        left &= left - 1
        gradient[action] = math.exp(logits[action] - top)
        total += gradient[action]
        mean_logit += gradient[action] * logits[action]
        cost += gradient[action] * terms.costs[kinds[action]]
    log_total, mean_logit, cost = top + math.log(total), mean_logit / total, cost / total

    taken, taught = samples.actions[row], samples.teacher_actions[row]
    ratio = gradient[taken] / total / samples.probabilities[row]
    unclipped = ratio <= 1 + terms.clip if advantage >= 0 else 1 - terms.clip <= ratio <= DUAL_CLIP
    gain = terms.policy * ratio * advantage if unclipped else 0.0
    left = legal
    while left:
        action = lowest_bit(left)
        left &= left - 1
        slope = terms.costs[kinds[action]] - cost + terms.entropy * (logits[action] - mean_logit)
        gradient[action] *= weight * (slope + gain + terms.imitation) / total
    gradient[taken] -= weight * gain
    gradient[taught] -= weight * terms.imitation

    piece.figures[0] += weight * (log_total - mean_logit)
    piece.figures[2] += weight * (ratio - 1 - math.log(ratio + 1e-8))
    piece.figures[3] += weight * (abs(ratio - 1) > terms.clip)
    piece.figures[4] += weight * (log_total - logits[taught]) if terms.imitation else 0
    piece.figures[5] += weight * cost


@entry
def output_gradients(
    piece: Piece, logits: Floats, value_logits: Floats, at_logits: Floats, at_values: Floats
) -> None:
    """Write the loss's gradients at a network's outputs for the piece's rows."""
    for index, row in enumerate(piece.rows):
        policy_gradient(piece, row, logits[index], at_logits[index])
        at_values[index] = value_gradient(piece, row, value_logits[index])
