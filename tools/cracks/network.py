"""The crack network in PyTorch. `core/detect/cracks/network.py` is its twin on numpy."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from unet import WIDTHS, Layer, UNet

DEPTHS = (0, 1, 2, 3, 2)  # residual layers on the way down, at each of those sizes
CONTRAST_FILTERS = 12  # first-layer filters that sum to zero, and so see the same in sun and shade


class FirstLayer(Layer):
    """A layer whose first filters see only contrast."""

    def kernel(self) -> Tensor:
        """The filters, with the mean of each colour taken out of the contrast filters."""
        by_colour = self.convolution.weight.reshape(WIDTHS[0], 3, -1)
        contrast = by_colour[:CONTRAST_FILTERS]
        contrast = contrast - contrast.mean(2, keepdim=True)
        filters = torch.cat([contrast, by_colour[CONTRAST_FILTERS:]])
        return filters.reshape(self.convolution.weight.shape)


class CrackNetwork(UNet):
    """The U-Net that sees the logarithms of a photo's colours."""

    def __init__(self) -> None:
        super().__init__(FirstLayer(12, WIDTHS[0], 3), DEPTHS, outputs=1)
        nn.init.constant_(self.head.bias, -3.0)

    def forward(self, rgb: Tensor) -> Tensor:
        """The log odds of crack for a batch x RGB x rows x columns, with values from 0 to 1."""
        return super().forward(torch.log(rgb + 0.04) + 1)[:, 0]
