"""The outlining network in PyTorch. `core/assist/network.py` is its twin on numpy."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

CUES = 17
WIDTHS = (16, 32, 48, 64)  # channels at 1/2, 1/4... of the picture's size


class OutlineNet(nn.Module):
    """A residual U-Net, whose coarsest level also sees the mean of the whole picture."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleDict()
        for level, (finer, width) in enumerate(zip((CUES, *WIDTHS), WIDTHS)):
            self._add(f"down{level}", finer, width, 2)
            self._add(f"encode{level}", width, width, 3)
            self._add(f"decode{level}", width, width, 3)
            if level:
                self._add(f"up{level}", width, finer, 1)
        self.whole = nn.Conv2d(WIDTHS[-1], WIDTHS[-1], 1)
        self.head = nn.Conv2d(WIDTHS[0], 4, 1)

    def _add(self, name: str, inputs: int, outputs: int, size: int) -> None:
        stride = 2 if size == 2 else 1
        convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
        self.layers[name] = nn.Sequential(convolution, nn.BatchNorm2d(outputs))

    def forward(self, cues: Tensor) -> Tensor:
        """The log odds of lying in the patch, as batch x rows x columns."""
        layers = self.layers
        features = cues.contiguous(memory_format=torch.channels_last)
        skips = []
        for level in range(len(WIDTHS)):
            features = layers[f"down{level}"](features).relu_()
            features = (features + layers[f"encode{level}"](features)).relu_()
            skips.append(features)
        coarse = self.whole(features.mean((2, 3), keepdim=True))
        for level in reversed(range(len(WIDTHS))):
            features = (skips[level] + coarse).relu_()
            features = (features + layers[f"decode{level}"](features)).relu_()
            if level:
                coarse = functional.interpolate(layers[f"up{level}"](features), scale_factor=2.0)
        return functional.pixel_shuffle(self.head(features), 2)[:, 0]

    @torch.no_grad()
    def arrays(self) -> dict[str, np.ndarray]:
        """The weights as the plugin ships them, with each normalisation merged into its layer."""
        weights = {}
        for name in ("whole", "head"):
            weights[f"{name}.kernel"] = getattr(self, name).weight
            weights[f"{name}.bias"] = getattr(self, name).bias
        for name, (convolution, norm) in self.layers.items():
            merged = nn.utils.fuse_conv_bn_weights(
                convolution.weight,
                None,
                norm.running_mean,
                norm.running_var,
                norm.eps,
                norm.weight,
                norm.bias,
            )
            weights[f"{name}.kernel"], weights[f"{name}.bias"] = merged
        return {name: values.detach().contiguous().numpy() for name, values in weights.items()}
