"""The U-Net of the crack and stone networks. `core/detect/unet.py` is its twin on numpy."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTHS = (16, 32, 48, 64, 96)  # channels at 1/2, 1/4, 1/8, 1/16 and 1/32 of the photo's size
KERNEL_NORM = 1.5  # of a loaded filter; with batch normalisation this only sets how fast it learns


class Layer(nn.Module):
    """A convolution with batch normalisation."""

    def __init__(self, inputs: int, outputs: int, size: int) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(inputs, outputs, size, bias=False)
        self.norm = nn.BatchNorm2d(outputs)

    def kernel(self) -> Tensor:
        """The filters: outputs x inputs x size x size."""
        return self.convolution.weight

    def forward(self, features: Tensor) -> Tensor:
        """Convolve and normalise a batch x channels x rows x columns."""
        return self.norm(self._convolve(features))

    def merged(self) -> tuple[Tensor, Tensor]:
        """The kernel and bias of one convolution that does the normalisation too."""
        gain = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        bias = self.norm.bias - gain * self.norm.running_mean
        return self.kernel() * gain[:, None, None, None], bias

    def unmerge(self, kernel: Tensor, bias: Tensor, features: Tensor) -> None:
        """The reverse of `merged`, given features such as the layer will meet."""
        gain = kernel.flatten(1).norm(dim=1).clamp(min=1e-8) / KERNEL_NORM
        self.convolution.weight.copy_(kernel / gain[:, None, None, None])
        variance, mean = torch.var_mean(self._convolve(features), (0, 2, 3))
        self.norm.running_mean.copy_(mean)
        self.norm.running_var.copy_(variance)
        self.norm.weight.copy_(gain * (variance + self.norm.eps).sqrt())
        self.norm.bias.copy_(bias + gain * mean)

    def _convolve(self, features: Tensor) -> Tensor:
        kernel = self.kernel()
        return functional.conv2d(features, kernel, padding=kernel.shape[-1] // 2)


class HalvingLayer(Layer):
    """A layer that makes one pixel of every 2 x 2. Its inputs are the channels of all four."""

    def _convolve(self, features: Tensor) -> Tensor:
        kernel = self.kernel()
        return functional.conv2d(features, kernel.reshape(len(kernel), -1, 2, 2), stride=2)


class UNet(nn.Module):
    """A residual U-Net that starts at half size, so that no layer runs on every pixel."""

    def __init__(self, first_layer: Layer, depths: Sequence[int], outputs: int) -> None:
        """`depths` has the number of residual layers on the way down, for each of `WIDTHS`."""
        super().__init__()
        self.depths = depths
        layers = {"down0": first_layer}
        for level, (width, depth) in enumerate(zip(WIDTHS, depths)):
            for index in range(depth):
                layers[f"encode{level}_{index}"] = Layer(width, width, 3)
            if level:
                finer = WIDTHS[level - 1]
                layers[f"down{level}"] = HalvingLayer(4 * finer, width, 1)
                layers[f"up{level}"] = Layer(width, finer, 1)
                layers[f"decode{level}"] = Layer(finer, finer, 3)
        self.layers = nn.ModuleDict(layers)
        self.head = nn.Conv2d(WIDTHS[0], 4 * outputs, 3, padding=1)

    def forward(self, images: Tensor) -> Tensor:
        """Batch x outputs x rows x columns, for a batch x channels x rows x columns."""
        features = functional.pixel_unshuffle(images, 2)
        features = features.contiguous(memory_format=torch.channels_last)
        skips = []
        for level, depth in enumerate(self.depths):
            features = self.layers[f"down{level}"](features).relu_()
            for index in range(depth):
                features = self.layers[f"encode{level}_{index}"](features).add_(features).relu_()
            skips.append(features)
        for level in range(len(WIDTHS) - 1, 0, -1):
            coarse = functional.interpolate(self.layers[f"up{level}"](features), scale_factor=2.0)
            features = coarse.add_(skips[level - 1]).relu_()
            features = self.layers[f"decode{level}"](features).add_(features).relu_()
        return functional.pixel_shuffle(self.head(features), 2)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The weights as the plugin ships them."""
        pairs = {name: layer.merged() for name, layer in self.layers.items()}
        pairs["head"] = self.head.weight, self.head.bias
        arrays = {}
        for name, (kernel, bias) in pairs.items():
            arrays[f"{name}.kernel"] = kernel.detach().contiguous().numpy()
            arrays[f"{name}.bias"] = bias.detach().numpy()
        return arrays

    @torch.no_grad()
    def start_from(self, arrays: Mapping[str, np.ndarray], images: Tensor) -> None:
        """Take over shipped weights, given a typical batch. Layers that they lack start silent."""
        weights = {name: torch.from_numpy(values).float() for name, values in arrays.items()}
        self.head.weight.copy_(weights["head.kernel"])
        self.head.bias.copy_(weights["head.bias"])
        names = {layer: name for name, layer in self.layers.items()}

        def load(layer: Layer, inputs: tuple[Tensor]) -> None:
            name = names[layer]
            if f"{name}.kernel" in weights:
                layer.unmerge(weights[f"{name}.kernel"], weights[f"{name}.bias"], inputs[0])
            elif not name.startswith("down"):
                layer.norm.weight.fill_(0.05)

        hooks = [layer.register_forward_pre_hook(load) for layer in names]
        self.eval()(images)
        for hook in hooks:
            hook.remove()
