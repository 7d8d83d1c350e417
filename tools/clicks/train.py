"""Train the outlining network: python tools/clicks/train.py DATA_FOLDER OUTPUT_FOLDER

Writes the weights that the plugin ships, and a probe with PyTorch's answer that the tests compare
numpy's with. A simulated user clicks on each scene, sees the network's answer, and clicks where it
is most wrong, as in Mahadevan, Voigtlaender and Leibe (2018).
"""

from __future__ import annotations

import argparse
import sys
from collections import deque
from pathlib import Path

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional

# Python has put this file's own folder first, but it imports from tools/.
sys.path[0] = str(Path(__file__).resolve().parents[1])

import checkout  # noqa: E402

checkout.import_checkout()

from clicks.network import CUES, OutlineNet  # noqa: E402
from clicks.scenes import Scenes  # noqa: E402
from cracks.muon import Muon  # noqa: E402

from decaymap.core.assist.cues import Cues, Seed  # noqa: E402
from decaymap.core.assist.looks import clicked_parts  # noqa: E402

FRESH_SAMPLES = 6  # in a batch
REPEATED_SAMPLES = 6  # earlier ones, turned: making a sample takes as long as learning from it
REMEMBERED_SAMPLES = 1000
OPEN_SESSIONS = 120  # a batch is drawn from so many, so that one scene does not fill many in a row
GOES_ON = 0.6  # the chance of another click
AIMS_WELL = 0.75  # the chance that a click is at the deepest point, and not just well inside
KERNEL_RATE = 0.02
OTHER_RATE = 0.004
REPORT_STEPS = 200


class Session:
    """A scene, and the clicks on it so far."""

    def __init__(self, scenes: Scenes) -> None:
        picture, self.patch = scenes.draw()
        self.random = scenes.random
        self.cues = Cues(picture)
        self.seeds: list[Seed] = []
        self.correct(np.zeros_like(self.patch))

    def sample(self) -> Tensor:
        """Rows x columns x planes: the network's cues, and then the right answer."""
        planes = np.vstack([self.cues.planes(self.seeds, self.before), self.patch[None]])
        return torch.from_numpy(planes).permute(1, 2, 0).contiguous()

    def correct(self, found: np.ndarray) -> bool:
        """Click on what is wrong with an answer. False if nothing is."""
        self.before = clicked_parts(found, self.seeds)
        wrong = np.pad(self.before != self.patch, 1)
        depth = ndimage.distance_transform_cdt(wrong, "taxicab")[1:-1, 1:-1]
        if not depth.any():
            return False
        share = 1 if self.random.random() < AIMS_WELL else 0.4
        places = np.argwhere(depth >= share * depth.max())
        row, column = self.random.choice(places).tolist()
        self.seeds.append(Seed(row, column, bool(self.patch[row, column])))
        return True


def batch_loss(logits: Tensor, patches: Tensor) -> Tensor:
    """Cross-entropy plus one minus the soft IoU, which makes small patches count like large."""
    chances = logits.sigmoid()
    shared = (chances * patches).sum((1, 2))
    either = (chances + patches).sum((1, 2)) - shared
    entropy = functional.binary_cross_entropy_with_logits(logits, patches)
    return 2 * entropy + 1 - (shared / either).mean()


def train(scenes: Scenes, steps: int) -> OutlineNet:
    """A network that has learned from so many batches."""
    network = OutlineNet().to(memory_format=torch.channels_last)
    kernels = [layer[0].weight for layer in network.layers.values()]
    others = [part for part in network.parameters() if all(part is not one for one in kernels)]
    optimisers = [Muon(kernels, KERNEL_RATE), torch.optim.Adam(others, OTHER_RATE)]

    def rate_share(step: int) -> float:
        return min((step + 1) / 20, 1, 1.5 * (1 - step / steps))

    schedules = [torch.optim.lr_scheduler.LambdaLR(one, rate_share) for one in optimisers]
    sessions = [Session(scenes) for _ in range(OPEN_SESSIONS)]
    remembered: deque[Tensor] = deque(maxlen=REMEMBERED_SAMPLES)
    losses = []
    for step in range(1, steps + 1):
        chosen = scenes.random.choice(OPEN_SESSIONS, FRESH_SAMPLES, replace=False)
        samples = [sessions[index].sample() for index in chosen]
        remembered.extend(sample.half() for sample in samples)
        for index in scenes.random.integers(len(remembered), size=REPEATED_SAMPLES):
            samples.append(remembered[index].rot90(1 + step % 3, (0, 1)).float())
        batch = torch.stack(samples).permute(0, 3, 1, 2)
        logits = network(batch[:, :CUES])
        loss = batch_loss(logits, batch[:, CUES])
        network.zero_grad()
        loss.backward()
        for stepper in (*optimisers, *schedules):
            stepper.step()
        for index, found in zip(chosen, (logits > 0).numpy()):
            if scenes.random.random() > GOES_ON or not sessions[index].correct(found):
                sessions[index] = Session(scenes)
        losses.append(loss.item())
        if step % REPORT_STEPS == 0:
            print(f"step {step}: loss {np.mean(losses[-REPORT_STEPS:]):.3f}", flush=True)
    return network.eval()


@torch.no_grad()
def export(network: OutlineNet, folder: Path) -> None:
    """Write the weights, and the probe: random cues with the network's answer."""
    folder.mkdir(parents=True, exist_ok=True)
    cues = np.random.default_rng(0).integers(0, 3, (CUES, 16, 32), np.uint8)
    logits = network(torch.from_numpy(cues)[None].float())[0].numpy()
    np.savez_compressed(folder / "weights.npz", **network.arrays())
    np.savez_compressed(folder / "outline_probe.npz", cues=cues, logits=logits)


def main() -> None:
    """Train as the command line asks."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--steps", type=int, default=2400)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    export(train(Scenes(arguments.data, seed=0), arguments.steps), arguments.output)


if __name__ == "__main__":
    main()
