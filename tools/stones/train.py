"""Train the stone network: python tools/stones/train.py DATA_FOLDER OUTPUT_FOLDER

Writes the weights that the plugin ships, and a probe with PyTorch's answer, with which the tests
compare numpy's. docs/accuracy.md has the commands that made the shipped weights.
"""

from __future__ import annotations

import argparse
import sys
import time
from collections import deque
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[1]
sys.path += [str(TOOLS), str(TOOLS / "cracks")]

import numpy as np  # noqa: E402
import torch  # noqa: E402
from checkout import import_checkout  # noqa: E402
from drawing import happens  # noqa: E402
from muon import Muon  # noqa: E402
from torch import Tensor  # noqa: E402
from torch.nn import functional  # noqa: E402
from unet import WIDTHS, Layer, UNet  # noqa: E402

import_checkout()

from scenes import Scenes  # noqa: E402

from decaymap.core.detect.stones.contrast import CHANNELS, describe  # noqa: E402

DEPTHS = (0, 1, 2, 2, 1)
OUTPUTS = 3  # gap, joint and masonry
CROP_PX = 128
BATCH_CROPS = 10
FIRST_SCENES = 150
REMEMBERED_SCENES = 2500  # each step draws one new scene, so each is seen about ten times
ADAM_RATE_SHARE = 0.2  # the learning rate of what is no kernel, over that of the kernels
SAVING_STEPS = 250


def train(data: Path, folder: Path, start: Path | None, steps: int, rate: float, seed: int) -> None:
    """Train from scratch, or from the weights in `start`."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # sums in a fixed order
    torch.set_flush_denormal(True)
    random = np.random.default_rng(seed)
    scenes = Scenes(data, random)
    remembered = deque((scenes.draw() for _ in range(FIRST_SCENES)), REMEMBERED_SCENES)
    network = UNet(Layer(4 * CHANNELS, WIDTHS[0], 3), DEPTHS, OUTPUTS)
    network = network.to(memory_format=torch.channels_last)
    if start:
        network.start_from(dict(np.load(start)), draw_batch(random, remembered, 64)[0])
    kernels = [layer.convolution.weight for layer in network.layers.values()]
    others = [values for name, values in network.named_parameters() if "convolution" not in name]
    optimisers = [Muon(kernels, rate), torch.optim.Adam(others, rate * ADAM_RATE_SHARE)]
    shares = np.interp(np.arange(steps + 1) / steps, (0, 0.02, 0.3, 1), (0.1, 1, 1, 0.02))
    schedules = [torch.optim.lr_scheduler.LambdaLR(each, shares.item) for each in optimisers]
    losses = []
    for step in range(1, steps + 1):
        remembered.append(scenes.draw())
        features, labels = draw_batch(random, remembered, BATCH_CROPS)
        loss = batch_loss(network.train()(features), labels)
        network.zero_grad()
        loss.backward()
        for optimiser, schedule in zip(optimisers, schedules):
            optimiser.step()
            schedule.step()
        losses.append(loss.item())
        if step % SAVING_STEPS == 0 or step == steps:
            recent = np.mean(losses[-SAVING_STEPS:])
            print(f"step {step}: loss {recent:.3f}, {time.process_time():.0f} s", flush=True)
            export(network, folder)


def draw_batch(
    random: np.random.Generator, scenes: deque[np.ndarray], count: int
) -> tuple[Tensor, Tensor]:
    """What the network is shown of some random crops, and their labels and valid pixels."""
    features = []
    labels = []
    for index in random.integers(len(scenes), size=count):
        top, left = random.integers(len(scenes[index]) - CROP_PX + 1, size=2)
        crop = scenes[index][top : top + CROP_PX, left : left + CROP_PX]
        crop = crop[:: -1 if happens(random, 0.25) else 1, :: random.choice([-1, 1])]
        crop = np.ascontiguousarray(crop.transpose(2, 0, 1)) / np.float32(255)
        valid = np.ones((CROP_PX, CROP_PX), bool)
        if happens(random, 0.25):  # the edge of the photo, or of what is surveyed
            rows, columns = random.integers(24, CROP_PX, size=2)
            valid[rows:, columns * happens(random, 0.5) :] = False
            valid = np.rot90(valid, random.integers(4))
        light = np.exp(random.normal(0, 0.04, (3, 1, 1)) + random.uniform(-0.4, 0.1))
        features.append(describe(crop[:3] * light.astype(np.float32), valid))
        labels.append(np.concatenate([crop[3:], valid[None]]))
    return torch.from_numpy(np.stack(features)), torch.from_numpy(np.stack(labels))


def batch_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy. Thin gaps and false ones weigh more, since either loses whole stones."""
    gap, _, _, known, valid = labels.unbind(1)
    gap_share = functional.avg_pool2d(gap, 8).repeat_interleave(8, 1).repeat_interleave(8, 2)
    known = known * valid
    beside_gap = functional.max_pool2d(gap, 3, 1, 1)
    false_gap = logits[:, 0].detach().sigmoid() * (1 - beside_gap)
    weights = [known * (1 + 1.5 * gap * (1 - gap_share) + 3 * false_gap), 0.4 * known, 0.6 * valid]
    entropy = functional.binary_cross_entropy_with_logits
    return OUTPUTS * entropy(logits, labels[:, :OUTPUTS], torch.stack(weights, 1))


@torch.no_grad()
def export(network: UNet, folder: Path) -> None:
    """Write the weights at half precision, and the probe: a generated wall with its answer."""
    folder.mkdir(parents=True, exist_ok=True)
    photo = np.random.default_rng(0).integers(140, 160, (3, 64, 96), np.uint8)
    photo[:, ::20] //= 2
    photo[:, 20:40, ::45] //= 2
    features = describe(photo / np.float32(255), np.ones(photo.shape[1:], bool))
    logits = network.eval()(torch.from_numpy(features)[None])[0].numpy()
    weights = network.to_arrays()
    for name in weights:
        if name.endswith(".kernel"):
            weights[name] = weights[name].astype(np.float16)
    np.savez_compressed(folder / "stone_weights.npz", **weights)
    np.savez_compressed(folder / "stone_probe.npz", photo=photo, logits=logits[:, ::3, ::3])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--start", type=Path, help="weights to go on from")
    parser.add_argument("--steps", type=int, default=4000)
    parser.add_argument("--rate", type=float, default=0.015, help="the highest learning rate")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    train(given.data, given.output, given.start, given.steps, given.rate, given.seed)
