"""What the scripts share that train a logistic regression on the pretrained network's features."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler


def save_regression(regression: LogisticRegression, scaler: StandardScaler, path: Path) -> None:
    """Write weights for the features as they are, from a regression on the standardised ones."""
    coefficients = regression.coef_[0] / scaler.scale_
    intercept = regression.intercept_[0] - coefficients @ scaler.mean_
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez(path, coefficients=coefficients, intercept=intercept)


def train_from_command_line(train: Callable[[Path, Path, int], None], description: str) -> None:
    """Call `train` with the data folder, the output folder and the seed."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--seed", type=int, default=7)
    given = parser.parse_args()
    train(given.data, given.output, given.seed)
