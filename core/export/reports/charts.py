"""Charts as inline SVG. Lengths are in the chart's own units, in which text is 10 high."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...base.messages import tr
from .page import Html, tag

# A square plot, and its place in its chart.
PLOT_SIDE = 200
PLOT_LEFT = 40
PLOT_TOP = 8
PLOT_BOTTOM = PLOT_TOP + PLOT_SIDE
TICKS = (0, 128, 255)
HISTOGRAM_BINS = 64
HISTOGRAM_PEAK = 0.97  # of the plot's height, so that the curve stays clear of the frame
MOST_POINTS = 1500  # in one scatter plot; more would only hide each other


def svg(width: float, height: float, *parts: Html) -> Html:
    """A drawing of this size in its own units, which the page scales to its width."""
    return tag("svg", *parts, viewBox=f"0 0 {width:g} {height:g}", font_size=10, role="img")


def label(text: object, x: float, y: float, anchor: str = "middle", **attributes: object) -> Html:
    """A text on the baseline `y`, with its "start", "middle" or "end" at `x`."""
    return tag("text", text, x=f"{x:.1f}", y=f"{y:.1f}", text_anchor=anchor, **attributes)


def histograms(x_title: str, series: Sequence[tuple[np.ndarray, str]]) -> Html:
    """A curve for each series, which is an array of values from 0 to 1, and a colour."""
    all_counts = [
        np.histogram(np.clip(values, 0, 1), HISTOGRAM_BINS, (0, 1))[0] for values, _ in series
    ]
    tallest = max(np.max(all_counts), 1)
    xs = PLOT_LEFT + (np.arange(HISTOGRAM_BINS) + 0.5) * PLOT_SIDE / HISTOGRAM_BINS
    curves = []
    for counts, (_, colour) in zip(all_counts, series):
        ys = _plot_y(HISTOGRAM_PEAK * counts / tallest)
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys))
        curves.append(tag("polyline", points=points, fill="none", stroke=colour, stroke_width=1.6))
    return _plot(x_title, tr("pixels"), curves, y_ticks=())


def band_scatters(series: Sequence[tuple[np.ndarray, str]]) -> list[Html]:
    """A plot for each pair of bands. A series is RGB x pixels, from 0 to 1, and a colour."""
    names = (tr("red"), tr("green"), tr("blue"))
    most_points = MOST_POINTS // len(series)
    plots = []
    for x_band, y_band in ((0, 1), (0, 2), (1, 2)):
        clouds = [_cloud(rgb[x_band], rgb[y_band], colour, most_points) for rgb, colour in series]
        plots.append(_plot(names[x_band], names[y_band], clouds, y_ticks=TICKS))
    return plots


def _plot_y(shares: np.ndarray) -> np.ndarray:
    return PLOT_TOP + PLOT_SIDE * (1 - shares)


def _cloud(x_values: np.ndarray, y_values: np.ndarray, colour: str, most_points: int) -> Html:
    """Some of the points. The shortest way to write a dot is a round line of no length."""
    shown = np.random.default_rng(0).permutation(len(x_values))[:most_points]
    xs = PLOT_LEFT + PLOT_SIDE * np.clip(x_values[shown], 0, 1)
    ys = _plot_y(np.clip(y_values[shown], 0, 1))
    dots = "".join(f"M{x:.1f} {y:.1f}h0" for x, y in zip(xs, ys))
    return tag(
        "path", d=dots, stroke=colour, stroke_width=2.2, stroke_linecap="round", opacity=0.65
    )


def _plot(x_title: str, y_title: str, marks: Sequence[Html], y_ticks: Sequence[int]) -> Html:
    """The marks in a square frame whose axes run from 0 to 255."""
    place = {"x": PLOT_LEFT, "y": PLOT_TOP, "width": PLOT_SIDE, "height": PLOT_SIDE}
    parts = [tag("rect", **place, fill="#f6f6f6", stroke="#999"), *marks]
    for value in TICKS:
        parts.append(label(value, PLOT_LEFT + value * PLOT_SIDE / 255, PLOT_BOTTOM + 13))
    for value in y_ticks:
        parts.append(label(value, PLOT_LEFT - 4, PLOT_BOTTOM + 3 - value * PLOT_SIDE / 255, "end"))
    parts.append(label(x_title, PLOT_LEFT + PLOT_SIDE / 2, PLOT_BOTTOM + 27))
    parts.append(label(y_title, -PLOT_TOP - PLOT_SIDE / 2, 11, transform="rotate(-90)"))
    return svg(PLOT_LEFT + PLOT_SIDE + 12, PLOT_BOTTOM + 32, *parts)
