"""The plot in docs/speed.md."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

KINDS = {"floor": "#8a8a8a", "silent": "#2f6f9f", "surfacing": "#c08a1e"}
WIDTH = 0.26


def draw(times_by_size: dict[int, dict[str, list[float]]], file: Path) -> None:
    figure = Figure(figsize=(7, 3.4), layout="constrained")
    axes = figure.subplots()
    places = np.arange(len(times_by_size))
    for shift, (kind, colour) in enumerate(KINDS.items(), start=-1):
        p50, p99 = np.array([np.percentile(times[kind], [50, 99]) for times in times_by_size.values()]).T
        bars = axes.bar(places + shift * WIDTH, p50, WIDTH, color=colour, label=kind)
        axes.errorbar(places + shift * WIDTH, p50, [0 * p50, p99 - p50], fmt="none", ecolor="#333", capsize=3)
        axes.bar_label(bars, fmt="%.1f", label_type="center", color="white")
    axes.set_xticks(places, [f"{size:,} memories" for size in times_by_size])
    axes.set_ylabel("milliseconds: p50, whisker to p99")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(file, dpi=110)
