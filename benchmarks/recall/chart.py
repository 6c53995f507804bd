"""Draws the recall figures as bars."""

from pathlib import Path

from benchmarks.recall.scoring import depth

_TITLES = {
    "locomo": "LoCoMo",
    "realtalk": "REALTALK",
    "longmemeval": "LongMemEval",
    "multilingual": "Four languages",
    "unseen": "Unseen history",
}


def draw(results: dict[str, dict[str, dict[str, float]]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(2.3 * len(results) + 1.3, 2.1), layout="constrained")
    panels = figure.subplots(1, len(results), sharey=True, squeeze=False)[0]
    for panel, (dataset, systems) in zip(panels, results.items(), strict=True):
        colours = ["#1f6feb" if name == "Longthread" else "#afb8c1" for name in systems]
        bars = panel.barh(list(systems), [figures["all"] for figures in systems.values()], color=colours)
        panel.bar_label(bars, fmt="%.1f", padding=3)
        panel.set_title(f"{_TITLES[dataset]}, recall@{depth(dataset)}", loc="left", fontsize=10)
        panel.set(xlim=(0, 112), xticks=[])
        panel.tick_params(length=0)
        panel.spines[["top", "right", "bottom"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.savefig(path, dpi=160)
