"""Linear layers in compiled code, for a tile of a few samples at a time.

Most features are 0, and so are most outputs of a ReLU. Adding up the weights of the other inputs
alone is quicker than a matrix product, whatever the size of the batch. Each part of a vector is
padded with zeros to whole blocks of LANES floats.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from zombi_env.arrays import Bytes, Floats, Ints
from zombi_env.compiled import (
    LANES,
    add_scaled,
    entry,
    inlined,
    load_lanes,
    lowest_bit,
    nonzero_lanes,
    rule,
    store_lanes,
    where_positive,
)

TILE = 16  # samples that use a block of weights while it is in the fastest cache
CACHE_LINE = 16  # in floats


def padded(*parts: int) -> int:
    """The length of a vector whose parts have these widths."""
    return sum(-(-part // LANES) * LANES for part in parts)


def aligned_zeros(*shapes: tuple[int, ...]) -> list[Floats]:
    """Return arrays of whole blocks that start at cache lines, as a load over two is slow."""
    sizes = [math.prod(shape) for shape in shapes]
    spare, arrays = np.zeros(sum(sizes) + CACHE_LINE, np.float32), []
    start = -spare.ctypes.data // spare.itemsize % CACHE_LINE
    for shape, size in zip(shapes, sizes, strict=True):
        arrays.append(spare[start : start + size].reshape(shape))
        start += size
    return arrays


@functools.cache
def _places(parts: tuple[int, ...]) -> Ints:
    """Where each entry lies in the padded vector."""
    return np.concatenate([padded(*parts[:at]) + np.arange(part) for at, part in enumerate(parts)])


@entry
def _scatter(weight: Floats, bias: Floats, rows: Ints, columns: Ints, layer: Floats) -> None:
    for column, place in enumerate(columns):
        block = layer[place // LANES]
        block[-1, place % LANES] = bias[column]
        for row in range(len(rows)):
            block[rows[row], place % LANES] = weight[row, column]


@entry
def _gather(layer: Floats, rows: Ints, columns: Ints, weight: Floats, bias: Floats) -> None:
    for column, place in enumerate(columns):
        block = layer[place // LANES]
        bias[column] = block[-1, place % LANES]
        for row in range(len(rows)):
            weight[row, column] = block[rows[row], place % LANES]


class Layout(NamedTuple):
    """The widths of the parts of a layer's input and of its output.

    A packed layer is an array of blocks of outputs x (inputs, and last the bias) x LANES.
    """

    inputs: tuple[int, ...]
    outputs: tuple[int, ...]

    @property
    def shape(self) -> tuple[int, int]:
        """That of the weight, as a policy file holds it."""
        return sum(self.inputs), sum(self.outputs)

    def zeros(self) -> Floats:
        """A packed layer of zeros."""
        return aligned_zeros((padded(*self.outputs) // LANES, padded(*self.inputs) + 1, LANES))[0]

    def pack(self, name: str, weights: dict[str, Floats]) -> Floats:
        """Return the layer of this name, packed. Raises KeyError or ValueError on a misfit."""
        weight, bias, shape = weights[f"{name}.weight"], weights[f"{name}.bias"], self.shape
        if (found := (weight.shape, bias.shape)) != (shape, shape[1:]) or not all(shape):
            raise ValueError(f"layer {name} has shapes {found}, not {(shape, shape[1:])}")
        layer = self.zeros()
        weight, bias = (np.require(each, np.float32, ["C", "W"]) for each in (weight, bias))
        _scatter(weight, bias, _places(self.inputs), _places(self.outputs), layer)
        return layer

    def unpack(self, layer: Floats) -> tuple[Floats, Floats]:
        """Return a packed layer's weight and bias."""
        weight, bias = np.empty(self.shape, np.float32), np.empty(self.shape[1], np.float32)
        _gather(layer, _places(self.inputs), _places(self.outputs), weight, bias)
        return weight, bias


@inlined
def copy_values(source: Bytes | Floats, target: Floats) -> None:
    """Copy as many as fit. A stored network has no weights for features that were added later."""
    for at in range(min(len(source), len(target))):
        target[at] = source[at]


@inlined
def add_to(target: Floats, at: int, scale: float, source: Floats) -> None:
    """Add `scale` times all of `source` to `target`, from `at` on."""
    for first in range(0, len(source), LANES):
        total = add_scaled(load_lanes(target, at + first), scale, load_lanes(source, first))
        store_lanes(target, at + first, total)


@rule
def apply_layer(layer: Floats, inputs: Floats, outputs: Floats, count: int, relu: bool) -> None:
    """Write the outputs of the first `count` rows of inputs."""
    width = layer.shape[1] - 1
    for block in range(len(layer)):
        weights, at = layer[block], block * LANES
        for first in range(0, width, LANES):
            for index in range(count):
                row, out = inputs[index, first:], outputs[index]
                total = load_lanes(out, at) if first else load_lanes(weights, width * LANES)
                active = nonzero_lanes(load_lanes(row, 0))
                while active:
                    lane = lowest_bit(active)
                    active &= active - 1
                    weight = load_lanes(weights, (first + lane) * LANES)
                    total = add_scaled(total, row[lane], weight)
                last = first + LANES == width
                store_lanes(out, at, where_positive(total, total) if relu and last else total)
