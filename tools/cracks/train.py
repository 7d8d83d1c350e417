"""Train the crack network: python tools/cracks/train.py DATA_FOLDER OUTPUT_FOLDER

Writes the weights that the plugin ships, and a probe with PyTorch's answer, with which the tests
compare numpy's. docs/accuracy.md has the command that made the shipped weights.
"""

from __future__ import annotations

import argparse
import time
from collections import deque
from pathlib import Path

import numpy as np
import torch
from examples import Example, Examples
from muon import Muon
from network import CrackNetwork
from symmetry import symmetrise_gradients, symmetrise_weights
from torch import Tensor
from torch.nn import functional
from torch.optim.lr_scheduler import LambdaLR

FRESH_CROPS = 11  # in a batch
REPLAYED_CROPS = 3  # in a batch: earlier ones on which the network did worst
TYPICAL_CROPS = 64  # from which loaded weights get their normalisation
MINING_STEPS = 400  # between searches for false alarms
MINED_SHARE = 0.1  # of the photos without cracks, in each search
MINED_KINDS = ("wall", "growth", "carving", "painting")
ALARM_SQUARE_PX = 32
LARGEST_SHIFT_PX = 15  # of a crop's second view
RIM_PX = 8  # the two views are not compared this near to their edges
STEADINESS_WEIGHT = 12  # of the disagreement between them, in the loss
ADAM_RATE_SHARE = 0.2  # the learning rate of what is no kernel, over that of the kernels


def train(
    data: Path, output: Path, steps: int, rate: float, seed: int, start: Path | None, bfloat16: bool
) -> None:
    """Train on the photos in `data`, from scratch or from the weights in the file `start`."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    examples = Examples(data, seed)
    random = examples.random
    network = CrackNetwork().to(memory_format=torch.channels_last)
    if start:
        typical = as_batch([examples.draw()[0] for _ in range(TYPICAL_CROPS)])
        network.start_from(np.load(start), typical)
    symmetrise_weights(network)
    kernels = [layer.convolution.weight for layer in network.layers.values()]
    others = [values for name, values in network.named_parameters() if "convolution" not in name]
    optimisers = [Muon(kernels, rate), torch.optim.Adam(others, rate * ADAM_RATE_SHARE)]
    schedules = [
        LambdaLR(optimiser, lambda step: _rate_share(step / steps)) for optimiser in optimisers
    ]
    hard_crops = deque([examples.draw()], maxlen=400)
    losses = []
    for step in range(steps):
        if step % MINING_STEPS == 0:
            mine_false_alarms(network, examples, MINED_SHARE)
        crops = [examples.draw() for _ in range(FRESH_CROPS)]
        crops += [hard_crops[n] for n in random.integers(len(hard_crops), size=REPLAYED_CROPS)]
        images, masks = zip(*[_turn(crop, random) for crop in crops])
        down, across = random.integers(1, LARGEST_SHIFT_PX + 1, 2).tolist()
        with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            logits, shifted = _look_twice(network.train(), as_batch(images), down, across)
        loss, errors = _steady_loss(logits, shifted, torch.from_numpy(np.stack(masks)).float())
        network.zero_grad()
        loss.backward()
        symmetrise_gradients(network)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        for optimiser, schedule in zip(optimisers, schedules):
            optimiser.step()
            schedule.step()
        hard_crops.append(crops[int(errors[:FRESH_CROPS].argmax())])
        losses.append(loss.item())
        if (step + 1) % MINING_STEPS == 0 or step + 1 == steps:
            recent = np.mean(losses[-MINING_STEPS:])
            print(f"step {step + 1}: loss {recent:.3f}, {time.process_time():.0f} s", flush=True)
            symmetrise_weights(network)  # rounding errors add up
            _export(network, output)


def _rate_share(progress: float) -> float:
    """The learning rate over its highest: a short warm-up, then a steady fall."""
    return float(np.interp(progress, (0, 0.02, 0.25, 1), (0.1, 1, 1, 0.02)))


def as_batch(images: list[np.ndarray]) -> Tensor:
    """Images of bytes as the network takes them."""
    return torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2) / 255


def _turn(example: Example, random: np.random.Generator) -> list[np.ndarray]:
    quarter_turns = random.integers(4)
    mirror = random.choice([-1, 1])
    return [np.rot90(array, quarter_turns)[::mirror] for array in example]


def _look_twice(
    network: CrackNetwork, images: Tensor, down: int, across: int
) -> tuple[Tensor, Tensor]:
    """The log odds of the images, and of the same moved by some pixels against the network's grid.

    The latter are moved back, and so lack that many rows and columns at the end.
    """
    moved = functional.pad(images, (across, 0, down, 0), "reflect")[..., :-down, :-across]
    logits, shifted = network(torch.cat([images, moved])).float().chunk(2)
    return logits, shifted[:, down:, across:]


def _steady_loss(logits: Tensor, shifted: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
    """As `_loss`, for both views of `_look_twice`, and with a cost for where they disagree.

    Without that cost, whether a faint crack is found depends on where the photo was cropped.
    """
    _, rows, columns = shifted.shape
    inner = np.s_[:, RIM_PX : rows - RIM_PX, RIM_PX : columns - RIM_PX]
    first_loss, errors = _loss(logits, masks)
    second_loss, _ = _loss(shifted[inner], masks[inner])
    first = logits[inner]
    second = shifted[inner]
    divergence = (first.sigmoid() - second.sigmoid()) * (first - second)  # Jeffreys'
    return (first_loss + second_loss) / 2 + STEADINESS_WEIGHT * divergence.mean(), errors


def _loss(logits: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
    """The batch's loss, and for each crop how much is wrong other than the outlines.

    It is cross-entropy plus an overlap score in which a miss weighs more than a false alarm
    (Tversky). Pixels of fine cracks weigh more, since cracks are priced by length.
    """
    crack_share = functional.avg_pool2d(masks, (1, 7), 1, (0, 3))
    crack_share = functional.avg_pool2d(crack_share, (7, 1), 1, (3, 0))
    is_far = crack_share == 0
    weights = torch.where(masks > 0, 2.6 - 1.8 * crack_share, torch.where(is_far, 1.3, 0.8))
    entropy = functional.binary_cross_entropy_with_logits(logits, masks, weights)
    found = logits.sigmoid()
    hits = (weights * found * masks).sum()
    overlap = (hits + 1) / (0.45 * (weights * found).sum() + 0.55 * (weights * masks).sum() + 1)
    false_alarms = ((logits > 0) & is_far).sum((1, 2))
    misses = ((logits < -2) * masks).sum((1, 2))
    return 4 * entropy + 1 - overlap, false_alarms + 0.3 * misses


@torch.no_grad()
def mine_false_alarms(network: CrackNetwork, examples: Examples, share: float) -> None:
    """Search a share of the photos without cracks, and note in each where the network sees one."""
    network.eval()
    for kind in MINED_KINDS:
        for photo in examples.photos[kind]:
            if examples.random.random() > share:
                continue
            columns, rows = np.minimum(photo.image.size, 1024) // 32 * 32
            logits = network(as_batch([np.asarray(photo.image)[:rows, :columns]]))
            marked_share = functional.avg_pool2d((logits > -1.5).float(), ALARM_SQUARE_PX)[0]
            squares = np.argwhere(marked_share.numpy() > 0.01)
            photo.false_alarms = (squares[:, ::-1] + 0.5) * ALARM_SQUARE_PX


@torch.no_grad()
def _export(network: CrackNetwork, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    photo = np.random.default_rng(0).integers(120, 170, (64, 96, 3), np.uint8)
    for row in range(len(photo)):
        photo[row, row // 2 + 30 : row // 2 + 34] //= 4
    logits = network.eval()(as_batch([photo]))[0].numpy()
    np.savez_compressed(folder / "weights.npz", **network.to_arrays())
    np.savez_compressed(folder / "crack_probe.npz", photo=photo, logits=logits)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--steps", type=int, default=20000)
    parser.add_argument("--rate", type=float, default=0.015, help="the highest learning rate")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--start", type=Path, help="weights to go on from")
    parser.add_argument("--bfloat16", action="store_true", help="quicker, if the processor has it")
    train(**vars(parser.parse_args()))
