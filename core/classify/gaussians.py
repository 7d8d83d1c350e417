"""Classification by Mahalanobis distance and its relatives. They differ only in the Gaussians that they fit."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from scipy import special

from ..algebra import product
from ..maps.legend import UNCLASSIFIED

# The least variance in any direction, in squared steps. The published formulas are only kept invertible. The default
# also allows for JPEG, which flattens the colour noise inside the examples but not along edges.
ROUNDING_VARIANCE, COMPRESSION_VARIANCE = 1 / 12, 2


class Method(IntEnum):
    MAHALANOBIS = 0
    POOLED = 1
    MAXIMUM_LIKELIHOOD = 2
    MINIMUM_DISTANCE = 3


@dataclass(frozen=True)
class Gaussians:
    """A pixel x goes to the code of the Gaussian with the least |whitener (x - mean)|² + penalty.

    It is unclassified if every squared distance exceeds `limit`.
    """

    code: np.ndarray
    mean: np.ndarray
    whitener: np.ndarray
    penalty: np.ndarray
    limit: float = np.inf

    @classmethod
    def fit(cls, features: np.ndarray, codes: np.ndarray, method: Method, keep: float = 0) -> Gaussians:
        """`keep` is the chi-square probability within which a pixel still resembles a class; 0 rejects none."""
        values, present = features.astype(np.float64), np.unique(codes)
        # Measured in 255ths of each band's range, the same floor suits any depth and any unit.
        span = np.ptp(values, axis=0)
        step = np.where(span > 0, span, 1) / 255
        classes = [values[codes == code] / step for code in present]
        means = np.array([members.mean(0) for members in classes])
        scatters = np.array([(members - mean).T @ (members - mean) for members, mean in zip(classes, means)])
        freedom = np.array([max(len(members) - 1, 1) for members in classes])
        covariances, pooled = scatters / freedom[:, None, None], scatters.sum(0) / freedom.sum()
        if method == Method.POOLED:
            covariances[:] = pooled
        elif method == Method.MINIMUM_DISTANCE:
            covariances[:] = np.diag(
                max(np.mean(np.diag(pooled) * step**2), ROUNDING_VARIANCE * step.max() ** 2) / step**2
            )

        likelihood = method == Method.MAXIMUM_LIKELIHOOD
        variances, axes = np.linalg.eigh(covariances)
        variances = np.maximum(variances, COMPRESSION_VARIANCE if likelihood else ROUNDING_VARIANCE)
        whiteners = axes.transpose(0, 2, 1) / np.sqrt(variances)[..., None] / step
        penalties = np.log(variances).sum(1) * likelihood
        dimensions = max(1, int((np.linalg.eigvalsh(pooled) > ROUNDING_VARIANCE / 100).sum()))
        limit = float(special.chdtri(dimensions, 1 - keep)) if keep else np.inf
        return cls(present, means * step, whiteners, penalties, limit)

    def distances(self, columns: np.ndarray) -> np.ndarray:
        """Squared distances, Gaussians x pixels, for float32 features x pixels."""
        count, bands = self.mean.shape
        whitened = product(self.whitener.reshape(-1, bands).astype(np.float32), columns).reshape(count, bands, -1)
        whitened -= (self.whitener @ self.mean[..., None]).astype(np.float32)
        whitened *= whitened
        return whitened.sum(1)

    def classify(self, columns: np.ndarray, with_confidence: bool = False) -> np.ndarray:
        """Codes and, if asked for, the winning class's share of the likelihood in percent."""
        scores = self.distances(columns)
        rejected = scores.min(0) > self.limit if self.limit < np.inf else None
        scores += self.penalty.astype(np.float32)[:, None]
        best = scores.min(0)
        layers = np.zeros((1 + with_confidence, columns.shape[1]), np.uint8)
        owners = self.code.astype(np.uint8)[:, None]
        layers[0] = ((scores == best) * owners).max(0)  # several times faster than argmin
        if with_confidence:
            likelihood = np.exp(np.maximum(best - scores, -100) / 2)
            layers[1] = 100 * (likelihood * (owners == layers[0])).sum(0) / likelihood.sum(0) + 0.5
        if rejected is not None:
            layers[0, rejected], layers[1:, rejected] = UNCLASSIFIED, 0
        return layers
