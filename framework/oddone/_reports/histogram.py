"""The scores and their thresholds: Smets and Vreeken (2011), Figures 1 and 2."""

from functools import partial
from typing import Self

import numpy as np
from attrs import frozen
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from scipy.special import ndtr

from oddone._model.fitted import Fitted
from oddone._recipes import defaults
from oddone._recipes.registry import installed
from oddone._reports import svg
from oddone._reports.axis import Axis
from oddone._reports.page import number, percent
from oddone._reports.score_counts import ScoreCounts
from oddone._text import counted
from oddone.contracts import Calibration, Context, FloatArray, Landscape, Threshold

CANTELLI_RATES = (0.1, 0.05, 0.01)
# The shortest bar, as a share of the tallest, so that one row among a million still shows.
_LEAST_BAR = 0.045
_HEADROOM = 1.5
# Fewer rows than this have no shape that is worth stretching the axis for.
_MANY = 30
_WIDE_BINS, _NARROW_BINS = 80, 36


@frozen(eq=False)
class Panel:
    name: str
    rows: ScoreCounts
    colour: str
    flagged_colour: str
    landscape: Landscape | None = None


@frozen(eq=False)
class Histogram:
    """One panel for each kind of row, over one axis."""

    panels: tuple[Panel, ...]
    normal: FloatArray
    threshold: Threshold

    @classmethod
    def of(cls, fitted: Fitted, scored: ScoreCounts, own_rows: bool) -> Self:
        held_out, threshold = fitted.held_out, fitted.threshold
        normal, odd = (
            ScoreCounts.around(held_out.normal).plus(scores, threshold.flags(scores))
            for scores in (held_out.normal, held_out.anomalous)
        )
        panels = [Panel("This file", scored, svg.BLUE, svg.RED)]
        # Unlabelled training rows would show the same panel twice.
        if odd.total or not own_rows:
            panels.append(Panel("Normal examples", normal, svg.GREY, svg.GREY))
        if odd.total or threshold.landscape:
            panels.append(
                Panel("Known anomalies", odd, svg.PURPLE, svg.PURPLE, threshold.landscape)
            )
        return cls(tuple(panels), held_out.normal, threshold)

    def axis(self, bins: int = _WIDE_BINS) -> Axis:
        marks = [panel.rows.quantile(0.95) for panel in self.panels if panel.rows.total >= _MANY]
        if curve := self.threshold.landscape:
            marks += [curve.mean, curve.mean + 2.5 * curve.sd]
        shown = np.concatenate([panel.rows.scores for panel in self.panels])
        return Axis.of(self.normal, shown, np.array(marks), self.threshold.value, bins)

    @property
    def squeezed(self) -> bool:
        axis = self.axis()
        return bool(axis.edges[0] < axis.low or axis.high < axis.edges[-1])

    def cantelli_lines(self, axis: Axis, room: float = 0.035) -> dict[float, float]:
        """Where Cantelli's bound gives each rate. Each needs `room`, a share of the axis."""
        strategy = installed().find("threshold", defaults.REPORT_THRESHOLD).value
        tied = self.normal.std() <= 1e-9 * abs(self.normal.mean())
        lines, taken = {}, [float(axis.place(self.threshold.value))]
        for rate in () if tied else CANTELLI_RATES:
            score = strategy(rate=rate).fit(Calibration(self.normal), Context()).value
            place = float(axis.place(score))
            if place < axis.bins and all(abs(place - other) > axis.bins * room for other in taken):
                lines[rate] = score
                taken.append(place)
        return lines

    def markup(self, width: int) -> str:
        description = "Histograms of the scores, with the threshold. " + "; ".join(
            map(_caption, self.panels)
        )
        height = 84 + (190 if len(self.panels) == 1 else 96 * len(self.panels))
        return svg.chart(partial(self.draw, width=width), width, height, description)

    def draw(self, figure: Figure, width: int) -> None:
        axis = self.axis(_WIDE_BINS if width > 600 else _NARROW_BINS)
        plots = figure.subplots(len(self.panels), sharex=True, squeeze=False)[:, 0]
        cut = float(axis.place(self.threshold.value))
        lines = {r: float(axis.place(s)) for r, s in self.cantelli_lines(axis, 33 / width).items()}
        for plot, panel in zip(plots, self.panels, strict=True):
            _draw_panel(plot, panel, axis, self.threshold.value)
            # The first leaves a line for the threshold's label.
            plot.set_title(_caption(panel), y=0.9 if plot is plots[0] else 0.76)
            plot.axvline(cut, ymax=0.74, color=svg.INK, linewidth=1.4)
            for place in lines.values():
                plot.axvline(place, ymax=0.74, color=svg.MUTED, linewidth=0.8, dashes=(2, 3))
        self._label(plots[0], axis, cut, lines)
        ticks = axis.ticks(width // 85)
        plots[-1].set_xticks(list(ticks), list(ticks.values()))
        plots[-1].tick_params(bottom=True)
        plots[-1].set(xlim=(0, axis.bins), xlabel="Score: higher is odder")

    def _label(self, plot: Axes, axis: Axis, cut: float, lines: dict[float, float]) -> None:
        above = plot.get_xaxis_transform()
        side = "left" if cut < 0.2 * axis.bins else "right" if cut > 0.8 * axis.bins else "center"
        label = f"Threshold {number(self.threshold.value, 4)}"
        plot.text(cut, 0.77, label, transform=above, ha=side, weight="bold")
        for rate, place in lines.items():
            style = {"size": 11, "color": svg.MUTED, "va": "top"}
            plot.text(place, 0.72, f" {percent(rate)}", style, transform=above)


def _caption(panel: Panel) -> str:
    return f"{panel.name}: {counted(panel.rows.total, 'row')}, {panel.rows.flagged:,} flagged"


def _draw_panel(plot: Axes, panel: Panel, axis: Axis, threshold: float) -> None:
    rows = panel.rows
    # A score tied with the threshold passes, so it belongs to the bin on its left.
    scores = np.where(rows.flags, rows.scores, np.minimum(rows.scores, threshold))
    bins = np.clip(np.searchsorted(axis.edges, scores) - 1, 0, axis.bins - 1)
    every, flagged = (np.bincount(bins, rows.counts * w, axis.bins) for w in (1, rows.flags))
    tallest = max(every.max(), 3)
    for counts, colour in ((every, panel.colour), (flagged, panel.flagged_colour)):
        # One outline for all the bars is far lighter than a rectangle for each.
        filled = np.flatnonzero(counts)
        heights = np.maximum(counts[filled] / tallest, _LEAST_BAR)
        across, up = np.add.outer(filled, [0.07, 0.07, 0.93, 0.93]), np.outer(heights, [0, 1, 1, 0])
        plot.add_artist(Polygon(np.c_[across.ravel(), up.ravel()], color=colour, linewidth=0))
    if panel.landscape:
        _draw_curve(plot, panel.landscape, axis)
    for end, beyond in ((axis.low, 0), (axis.high, axis.bins)):
        if (place := float(axis.place(end))) != beyond:
            plot.axvspan(place, beyond, ymax=0.74, color=svg.WASH, linewidth=0, zorder=0)
    plot.set(ylim=(0, _HEADROOM), yticks=[])
    plot.spines["left"].set_visible(False)
    plot.tick_params(bottom=False)


def _draw_curve(plot: Axes, landscape: Landscape, axis: Axis) -> None:
    """The share of a normal curve in a bin's width about each place, which suits any axis."""
    places = np.linspace(0.5, axis.bins - 0.5, 4 * axis.bins)
    left, right = (
        np.interp(places + half, np.arange(axis.bins + 1), axis.edges) for half in (-0.5, 0.5)
    )
    deviation = max(landscape.sd, 1e-3 * (axis.high - axis.low))
    shares = ndtr((right - landscape.mean) / deviation) - ndtr((left - landscape.mean) / deviation)
    heights = shares / (shares.max() or 1.0)
    plot.fill_between(places, heights, color=svg.PURPLE, alpha=0.12, linewidth=0)
    plot.plot(places, np.where(heights > 0.004, heights, np.nan), color=svg.PURPLE, linewidth=1.5)
