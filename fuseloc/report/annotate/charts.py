"""The figures of `annotate`. They come from templates, since importing Matplotlib takes longer than a small run."""

import math
from collections.abc import Mapping
from typing import Any

from fuseloc.report.rendering import render


def _ticks(largest: float, least_step: float) -> list[float]:
    """Round values from zero to `largest` or just past it.

    >>> _ticks(2130, 1), _ticks(1, 1)
    ([0, 500, 1000, 1500, 2000, 2500], [0, 1])
    """
    largest = max(largest, least_step)
    power = 10 ** math.floor(math.log10(max(largest / 5, least_step)))
    step = next(power * factor for factor in (1, 2, 5, 10) if 5 * power * factor >= largest)
    return [step * count for count in range(math.ceil(largest / step) + 1)]


def bar_chart(values: Mapping[str, float], axis: str, decimals: int) -> str:
    """SVG with a horizontal bar for each of the named `values`, the longest first, above the title `axis`."""
    bars = [(name, value, f"{value:,.{decimals}f}") for name, value in sorted(values.items(), key=lambda bar: -bar[1])]
    ticks = _ticks(max(values.values()), 10**-decimals)
    left = 16 + 7 * max(len(name) for name, _, _ in bars)
    return render(
        "drawings/bars.svg", bars=bars, axis=axis, ticks=[(tick, f"{tick:,.7g}") for tick in ticks], left=left
    )


def calibration_chart(bins: list[dict[str, Any]]) -> str:
    """The observed share against the predicted probability, for the bins of run.json's `validation`."""
    return render("drawings/calibration.svg", bins=bins)
