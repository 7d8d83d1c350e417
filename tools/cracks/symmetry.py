"""Keeping the network's answer the same however the photo is turned (Cohen and Welling, 2016).

When the photo makes a quarter turn, each channel hands its job to another. Some go round in fours,
as the detectors of an edge do; some swap in pairs, as those of a line do; and some stay, as those
of a colour do. A kernel that looks the same after such a turn of its pixels and channels keeps
that order from layer to layer. It also learns from each crop in all four positions at once.
"""

from __future__ import annotations

import torch
from network import CrackNetwork
from torch import Tensor
from unet import HalvingLayer, Layer

QUARTER_TURNS = 4
# The four pixels of a square, in reading order: where each comes from in a quarter turn.
CORNERS = torch.arange(4).reshape(2, 2).rot90().flatten()
COLOURS = torch.arange(3)


def channel_order(width: int) -> Tensor:
    """Where each of a layer's channels comes from in a quarter turn.

    The first half go round in fours, the next quarter swap in pairs, and the last quarter stay.
    """
    fours, pairs, singles = torch.arange(width).split([width // 2, width // 4, width // 4])
    fours = fours.reshape(-1, 4).roll(1, 1).flatten()
    pairs = pairs.reshape(-1, 2).roll(1, 1).flatten()
    return torch.cat([fours, pairs, singles])


@torch.no_grad()
def symmetrise_weights(network: CrackNetwork) -> None:
    """Replace every weight and running statistic by its mean over the four turns."""
    for values, outputs, inputs in _orders(network):
        values.copy_(_mean_over_turns(values, outputs, inputs))


@torch.no_grad()
def symmetrise_gradients(network: CrackNetwork) -> None:
    """Replace every gradient by its mean over the four turns."""
    for values, outputs, inputs in _orders(network):
        if values.grad is not None:
            values.grad.copy_(_mean_over_turns(values.grad, outputs, inputs))


def _orders(network: CrackNetwork) -> list[tuple[Tensor, Tensor, Tensor | None]]:
    """Each tensor, with the channel order of its outputs and, for a kernel, of its inputs."""
    head = network.head
    orders = [(head.weight, CORNERS, channel_order(head.in_channels)), (head.bias, CORNERS, None)]
    for name, layer in network.layers.items():
        outputs = channel_order(layer.convolution.out_channels)
        orders.append((layer.convolution.weight, outputs, _input_order(name, layer)))
        norm = layer.norm
        for values in (norm.weight, norm.bias, norm.running_mean, norm.running_var):
            orders.append((values, outputs, None))
    return orders


def _input_order(name: str, layer: Layer) -> Tensor:
    width = layer.convolution.in_channels
    if name == "down0":
        return _folded(COLOURS)
    if isinstance(layer, HalvingLayer):
        return _folded(channel_order(width // 4))
    return channel_order(width)


def _folded(order: Tensor) -> Tensor:
    """The order once each square of four pixels has been folded into channels."""
    return (4 * order[:, None] + CORNERS).flatten()


def _mean_over_turns(values: Tensor, outputs: Tensor, inputs: Tensor | None) -> Tensor:
    total = torch.zeros_like(values)
    for _ in range(QUARTER_TURNS):
        values = values[outputs]
        if inputs is not None:
            values = values[:, inputs].rot90(1, (2, 3))
        total += values
    return total / QUARTER_TURNS
