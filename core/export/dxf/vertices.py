"""The tags of many vertices at once. Python's own formatting would take most of the time."""

from __future__ import annotations

import numpy as np

from .tags import X, Y

GROUP_DIGITS = 4
# The text of each group of four digits, as one number of four bytes.
GROUPS = np.frombuffer("".join(f"{n:04}" for n in range(10**GROUP_DIGITS)).encode(), np.uint32)
MOST_DIGITS = 16  # a float holds no more


def vertex_tags(x: np.ndarray, y: np.ndarray, decimals: int) -> tuple[bytes, int]:
    """The tags of all points, and the number of bytes that each point takes.

    >>> text, size = vertex_tags(np.array([1.5, -20]), np.array([0.25, 3]), 2)
    >>> text[:size].split(), text[size:].split()
    ([b'10', b'01.50', b'20', b'0.25'], [b'10', b'-20.00', b'20', b'3.00'])
    """
    characters = np.hstack([_tag(X, x, decimals), _tag(Y, y, decimals)])
    return characters.tobytes(), characters.shape[1]


def _tag(code: int, values: np.ndarray, decimals: int) -> np.ndarray:
    """Values x characters: the code's line, then a line of sign, digits, point and decimals."""
    whole_digits = len(str(int(np.abs(values).max() + 0.5)))
    decimals = max(min(decimals, MOST_DIGITS - whole_digits), 0)
    remaining = np.rint(np.abs(values) * 10.0**decimals).astype(np.int64)
    groups = np.empty((len(values), -(-(whole_digits + decimals) // GROUP_DIGITS)), np.uint32)
    for column in reversed(range(groups.shape[1])):
        higher = remaining // 10**GROUP_DIGITS
        groups[:, column] = GROUPS[remaining - higher * 10**GROUP_DIGITS]
        remaining = higher
    digits = groups.view(np.uint8)[:, -(whole_digits + decimals) :]

    head = f"{code}\n "
    template = f"{head}{'0' * whole_digits}.{'0' * decimals}\n".encode()
    characters = np.tile(np.frombuffer(template, np.uint8), (len(values), 1))
    point = len(head) + whole_digits
    characters[values < 0, len(head) - 1] = ord("-")
    characters[:, len(head) : point] = digits[:, :whole_digits]
    characters[:, point + 1 : -1] = digits[:, whole_digits:]
    return characters
