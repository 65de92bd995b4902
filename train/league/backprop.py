"""The seat network's gradients in compiled code: `think` and `judge`, run backwards.

It skips the inputs that are 0, as they do, which autograd cannot. A test holds the two equal.
"""

import numpy as np

from zombi_env.agents.bots.neural.critic import CriticActivations, CriticLayers, judge
from zombi_env.agents.bots.neural.layers import TILE, add_to, copy_values
from zombi_env.agents.bots.neural.policy import Weights
from zombi_env.agents.bots.neural.seat_policy import (
    PLAIN,
    POOL_SCALES,
    Activations,
    Layers,
    SeatPolicy,
    pool_of,
    think,
)
from zombi_env.arrays import Bytes, Floats, Ints
from zombi_env.compiled import (
    LANES,
    add_scaled,
    clear_bytes,
    dot_lanes,
    entry,
    load_lanes,
    lowest_bit,
    nonzero_lanes,
    rule,
    store_lanes,
    where_positive,
)
from zombi_env.train.league.loss import Piece, policy_gradient, value_gradient


@rule
def _add_layer_gradient(inputs: Floats, at_outputs: Floats, count: int, sums: Floats) -> None:
    """Add the gradient at a layer's weights to `sums`, which is packed as the layer is."""
    width = sums.shape[1] - 1
    for block in range(len(sums)):
        totals, at = sums[block], block * LANES
        for index in range(count):
            add_to(totals, width * LANES, 1.0, at_outputs[index, at : at + LANES])
        for first in range(0, width, LANES):
            for index in range(count):
                row, delta = inputs[index, first:], load_lanes(at_outputs[index], at)
                active = nonzero_lanes(load_lanes(row, 0))
                while active:
                    lane = lowest_bit(active)
                    active &= active - 1
                    place = (first + lane) * LANES
                    total = add_scaled(load_lanes(totals, place), row[lane], delta)
                    store_lanes(totals, place, total)


@rule
def _write_input_gradient(
    layer: Floats, inputs: Floats, at_outputs: Floats, count: int, start: int, at_inputs: Floats
) -> None:
    """Write the gradient at the inputs from `start` on. One that a ReLU made 0 gets none."""
    clear_bytes(at_inputs, at_inputs.nbytes)
    for block in range(len(layer)):
        for first in range(start, layer.shape[1] - 1, LANES):
            for index in range(count):
                out, delta = at_inputs[index, first:], load_lanes(at_outputs[index], block * LANES)
                active = nonzero_lanes(load_lanes(inputs[index], first))
                while active:
                    lane = lowest_bit(active)
                    active &= active - 1
                    out[lane] += dot_lanes(load_lanes(layer[block], (first + lane) * LANES), delta)


@rule
def _back_through_critic(
    layers: CriticLayers,
    count: int,
    seen: CriticActivations,
    at: CriticActivations,
    sums: CriticLayers,
) -> None:
    """`seen` is what `judge` left. From `at.value`, fill in the rest of `at`, and add to `sums`."""
    _add_layer_gradient(seen.inner, at.value, count, sums.value)
    _write_input_gradient(layers.value, seen.inner, at.value, count, 0, at.inner)
    _add_layer_gradient(seen.joined, at.inner, count, sums.critic)
    _write_input_gradient(layers.critic, seen.joined, at.inner, count, layers.split, at.joined)


@rule
def _back_through_heads(
    layers: Layers,
    players: int,
    at_logits: Floats,
    seen: Activations,
    at: Activations,
    sums: Layers,
) -> None:
    """From the gradient at the logits, write those at the hidden layer and at each seat's code."""
    count, width = len(at_logits), seen.each.shape[1]
    clear_bytes(at.heads, at.heads.nbytes)
    clear_bytes(at.each, at.each.nbytes)
    for index in range(count):
        at_heads, query = at.heads[index], seen.heads[index, :width]
        copy_values(at_logits[index, :PLAIN], at_heads[width:])
        copy_values(at_logits[index, PLAIN + players :], at_heads[width + PLAIN :])
        for seat in range(players):
            slope = at_logits[index, PLAIN + seat]
            add_to(at_heads, 0, slope, seen.each[index * players + seat])
            add_to(at.each[index * players + seat], 0, slope, query)
    _add_layer_gradient(seen.hidden, at.heads, count, sums.heads)
    _write_input_gradient(layers.heads, seen.hidden, at.heads, count, 0, at.hidden)


@rule
def _back_through_trunk(
    layers: Layers, seats: Bytes, rows: Ints, seen: Activations, at: Activations, sums: Layers
) -> None:
    """Go on from the hidden layer, through the pools, to the seats' features."""
    count, players, width = len(rows), seats.shape[1], seen.each.shape[1]
    pools = seen.joined.shape[1] - 3 * width
    _add_layer_gradient(seen.inner, at.hidden, count, sums.thought)
    _write_input_gradient(layers.thought, seen.inner, at.hidden, count, 0, at.inner)
    _add_layer_gradient(seen.joined, at.inner, count, sums.trunk)
    _write_input_gradient(layers.trunk, seen.joined, at.inner, count, pools, at.joined)
    for index, row in enumerate(rows):
        at_pools = at.joined[index, pools:]
        add_to(at.each[index * players], 0, POOL_SCALES[0], at_pools[:width])
        for seat in range(players):
            each, at_each = seen.each[index * players + seat], at.each[index * players + seat]
            pool = pool_of(seats[row, seat])
            add_to(at_each, 0, POOL_SCALES[pool], at_pools[pool * width :][:width])
            for first in range(0, width, LANES):
                passed = where_positive(load_lanes(each, first), load_lanes(at_each, first))
                store_lanes(at_each, first, passed)
    _add_layer_gradient(seen.features, at.each, count * players, sums.seat)


@entry
def _add_gradients(
    piece: Piece,
    policy: tuple[Layers, Activations, Activations, Layers],
    critic: tuple[CriticLayers, CriticActivations, CriticActivations, CriticLayers],
    logits: Floats,
    at_logits: Floats,
) -> None:
    """Each tuple has the layers, room for the activations and their gradients, and the sums."""
    layers, seen, at, sums = policy
    critic_layers, judged, at_critic, critic_sums = critic
    samples = piece.samples
    for first in range(0, len(piece.rows), TILE):
        rows = piece.rows[first : first + TILE]
        think(layers, samples.tables, samples.rest, rows, seen, logits)
        judge(critic_layers, samples.critic_features, samples.priors, rows, seen.hidden, judged)
        for index, row in enumerate(rows):
            policy_gradient(piece, row, logits[index], at_logits[index])
            at_critic.value[index, 0] = slope = value_gradient(piece, row, judged.value[index, 0])
            critic_sums.prior[0, 0, 0] += slope * samples.priors[row]
            critic_sums.prior[0, -1, 0] += slope
        _back_through_critic(critic_layers, len(rows), judged, at_critic, critic_sums)
        _back_through_heads(layers, samples.rest.shape[1], at_logits[: len(rows)], seen, at, sums)
        for index in range(len(rows)):
            add_to(at.hidden[index], 0, 1.0, at_critic.joined[index, critic_layers.split :])
        _back_through_trunk(layers, samples.rest, rows, seen, at, sums)


def seat_gradients(policy: SeatPolicy, piece: Piece) -> Weights:
    """Return the gradient of the piece's loss at each of the policy's weights."""
    critic, players = policy.critic, piece.samples.rest.shape[1]
    layouts = policy.layouts | critic.layouts
    sums = {name: layout.zeros() for name, layout in layouts.items()}
    of_policy = Layers._make(sums[name] for name in policy.layouts)
    of_critic = CriticLayers(sums["critic"], sums["value"], sums["prior"], critic.layers.split)
    _add_gradients(
        piece,
        (policy.layers, policy.activations(players), policy.activations(players), of_policy),
        (critic.layers, critic.activations(), critic.activations(), of_critic),
        *np.zeros((2, TILE, piece.samples.kinds.shape[1]), np.float32),
    )
    gradients = {}
    for name, layout in layouts.items():
        gradients[f"{name}.weight"], gradients[f"{name}.bias"] = layout.unpack(sums[name])
    return gradients
