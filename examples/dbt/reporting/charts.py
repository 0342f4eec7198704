"""Draws the charts as SVG. No text from GitHub gets here."""

from base64 import b64encode
from collections.abc import Sequence
from datetime import datetime
from io import BytesIO
from math import nan
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from reporting.contents import BLUE, Chart, Unit

Series = Sequence[float | None]

STYLE: dict[Any, Any] = {
    "font.size": 9,
    "svg.hashsalt": "",
    "text.color": "#4b5565",
    "xtick.color": "#4b5565",
    "ytick.color": "#4b5565",
    "axes.edgecolor": "#b8c0cc",
}


def time_unit(hours: float) -> tuple[float, str]:
    """What to multiply by, and the name of the unit, for a time of this size."""
    return (60, "min") if hours < 1 else (1, "h") if hours < 96 else (1 / 24, "days")


def number(value: float | None, unit: Unit) -> str:
    if value is None:
        return "\N{EN DASH}"
    if unit == "hours":
        factor, name = time_unit(value)
        return f"{value * factor:,.{int(value * factor < 10)}f} {name}"
    return f"{value:.{int(0 < value < 0.1)}%}" if unit == "share" else f"{value:,.0f}"


def as_address(figure: Figure) -> str:
    file = BytesIO()
    figure.savefig(file, format="svg", transparent=True, metadata={"Date": None})
    return "data:image/svg+xml;base64," + b64encode(file.getvalue()).decode()


def draw(chart: Chart, weeks: Sequence[datetime], all_series: Sequence[Series]) -> str:
    factor, name = 1.0, ""
    if chart.series[0][0].unit == "hours":
        factor, name = time_unit(max(it or 0 for series in all_series for it in series))
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(5.6, 2.5), layout="constrained")
        axes = figure.subplots()
        places, stacked = range(len(weeks)), [0.0] * len(weeks)
        for (measure, colour), series in zip(chart.series, all_series, strict=True):
            values = [nan if it is None else it * factor for it in series]
            if chart.style == "bars":
                axes.bar(places, values, 0.72, bottom=stacked, color=colour, label=measure.label)
                stacked = [sum(it) for it in zip(stacked, values, strict=True)]
            else:
                axes.plot(
                    values, ".-", color=colour, linewidth=1.8, markersize=5, label=measure.label
                )
        ticks = places[:: -(len(weeks) // 7 + 1)]
        axes.set_xticks(ticks, [f"{weeks[it].day} {weeks[it]:%b}" for it in ticks])
        axes.set(
            xlim=(-0.7, len(weeks) - 0.3),
            ylim=(0, max(axes.get_ylim()[1] * 1.06, 1)),
            axisbelow=True,
        )
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(lambda value, _: f"{value:,g} {name}".strip())
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="y", color="#e6e9ee")
        axes.spines[["top", "right", "left"]].set_visible(False)
        legend = axes.legend(
            loc="lower left", bbox_to_anchor=(0, 1), ncols=5, frameon=False,
            borderpad=0, handlelength=1.1, columnspacing=1.3, handletextpad=0.5,
        )  # fmt: skip
        legend.set_visible(len(all_series) > 1)
        return as_address(figure)


def sparkline(series: Series, top: float) -> str:
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(1.3, 0.3))
        axes = figure.add_axes((0, 0, 1, 1), frameon=False, xticks=[], yticks=[])
        known = [(index, it) for index, it in enumerate(series) if it is not None]
        places, values = [it[0] for it in known], [it[1] for it in known]
        axes.fill_between(places, values, color=BLUE, alpha=0.12, linewidth=0)
        axes.plot(places, values, ".-" if len(known) == 1 else "-", color=BLUE, linewidth=1)
        axes.set(xlim=(-0.5, len(series) - 0.5), ylim=(-0.06 * (top or 1), 1.06 * (top or 1)))
        return as_address(figure)
