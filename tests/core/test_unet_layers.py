"""The U-Net's fast convolution against scipy's plain one."""

import numpy as np
import pytest
from scipy import ndimage

from decaymap.core.detect import unet_layers
from decaymap.core.detect.unet_layers import Framed, blend_kernel, convolve


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (3, 70), (8, 5), (22, 31)])
def test_a_convolution_of_any_shape_is_the_plain_one(monkeypatch, rows, columns):
    monkeypatch.setattr(unet_layers, "STRIP_VALUES", 1200)  # several strips, the last one short
    random = np.random.default_rng(rows)
    features = Framed(rows, columns, 8)
    features.inside[:] = random.normal(size=features.inside.shape)
    kernel = random.normal(size=(4, 8, 3, 3))
    bias = random.normal(size=4).astype(np.float32)

    result = convolve(features, blend_kernel(kernel), bias)

    for output in range(4):
        planes = zip(features.inside.transpose(2, 0, 1), kernel[output])
        plain = sum(ndimage.correlate(plane, taps, mode="constant") for plane, taps in planes)
        expected = np.maximum(plain + bias[output], 0)
        assert result.inside[..., output] == pytest.approx(expected, abs=1e-3)
    assert np.count_nonzero(result.values) == np.count_nonzero(result.inside)
