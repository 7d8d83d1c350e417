"""Decay Map: map and measure decay on orthophotos of monuments."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .plugin import Plugin


def classFactory(iface: Any) -> Plugin:
    """QGIS's entry point. It imports only now, so that `decaymap.core` works without QGIS."""
    from .plugin import Plugin

    return Plugin(iface)
