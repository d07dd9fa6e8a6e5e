"""Draws compile time against code quality, for each compiler of a saved run."""

from pathlib import Path
from statistics import geometric_mean
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.ticker import LogLocator, NullFormatter

COLOURS = {
    "swell": "#0b6bcb",
    "llc": "#444444",
    "llc -O0": "#c2571a",
    "llc -global-isel": "#7a4fc0",
}
LABELS = {"llc": "llc -O2"}


def draw(title: str, modules: list[dict[str, Any]], path: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "swell", "font.size": 11})
    figure, axes = plt.subplots(figsize=(8, 4.4), layout="constrained")
    for name, colour in COLOURS.items():
        measured = [module for module in modules if name in module]
        if not measured:
            continue
        times, cycles = (
            [m[name][key] / m["llc"][key] for m in measured] for key in ("seconds", "cycles")
        )
        middle = geometric_mean(times), geometric_mean(cycles)
        axes.scatter(times, cycles, s=14, color=colour, alpha=0.35, linewidths=0)
        axes.scatter(*middle, s=130, color=colour, edgecolors="white", linewidths=1.5, zorder=3)
        axes.annotate(
            f"{LABELS.get(name, name)}\n{middle[0]:.2g}, {middle[1]:.2f}",
            middle,
            xytext=(0, -42 if name == "llc" else 26),
            textcoords="offset points",
            ha="center",
            color=colour,
            weight="bold",
            bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 1},
        )
    axes.set(xscale="log", yscale="log", title=title)
    axes.set(xlabel="CPU time to compile, over llc -O2's", ylabel="Modelled cycles, over llc -O2's")
    axes.set_ylim(bottom=min(axes.get_ylim()[0], 0.3))  # Room for the label under llc -O2.
    axes.yaxis.set_major_locator(LogLocator(base=2, numticks=12))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(
        path, metadata={"Date": None, "Creator": None} if path.suffix == ".svg" else None
    )
