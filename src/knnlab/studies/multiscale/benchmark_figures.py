"""The blends of many k, drawn against the leave-one-out k and against every single k."""

import numpy as np
import pandas as pd

from knnlab.plots.curves import draw_baseline, draw_curve, label_line_ends, percent_ticks
from knnlab.plots.drawing import Drawing, new_figure
from knnlab.plots.strips import k_axis
from knnlab.plots.style import faint, ink, look
from knnlab.results.store import Metrics


def benchmark(table: pd.DataFrame) -> Drawing:
    by_method = dict(list(table.dropna(subset="verdict").groupby("method", sort=False)))
    posterior = by_method["posterior"]
    ahead, clearly = (posterior["difference"] < 0).sum(), (posterior["verdict"] == "wins").sum()
    figure, axes = new_figure(
        f"Averaged posteriors lead the leave-one-out k on {ahead} of {len(posterior)} datasets, "
        f"beyond noise on {clearly or 'none'}"
    )
    rows = np.arange(len(posterior))
    for index, (method, results) in enumerate(by_method.items()):
        axes.errorbar(
            100 * results["difference"],
            rows + 0.26 * (index - (len(by_method) - 1) / 2),
            xerr=100 * results["margin"],
            color=look(index).color,
            marker=look(index).marker,
            linestyle="none",
            label=method,
        )
    for row in rows[::2]:
        axes.axhspan(row - 0.5, row + 0.5, color=faint(), alpha=0.5, linewidth=0, zorder=0)
    axes.axvline(0, color=ink(), linewidth=1)
    axes.set_yticks(rows, posterior["dataset"])
    axes.set(
        xlabel="Test error minus the leave-one-out k's, in points (left is better)",
        ylim=(len(rows) - 0.5, -0.5),
    )
    figure.legend(loc="outside right center")
    return Drawing(
        "benchmark",
        figure,
        caption="Each blend against the k that leave-one-out chooses, on the same splits. The bars "
        "are 95% intervals, widened for the number of blends and where the splits share rows.",
        alt=f"Differences in test error with intervals, for each blend on {len(rows)} datasets.",
    )


def single_k(table: pd.DataFrame, metrics: Metrics) -> Drawing:
    curve, ripley = table[table["dataset"] == "ripley"], metrics["ripley"]
    blend, floor = ripley["posterior"]["error_rate"], ripley["bayes_error"]
    better = int((curve["error"] < blend - 1e-6).sum())
    figure, axes = new_figure(
        f"Ripley's mixture: the average is beaten by {better or 'none'} of {len(curve)} fixed k"
    )
    draw_curve(axes, curve["k"], curve["error"], curve["error_se"], series=3, label="one fixed k")
    for name, series, error in [
        ("leave-one-out k", 4, ripley["leave_one_out_k"]["error_rate"]),
        ("averaged posteriors", 0, blend),
    ]:
        axes.axhline(error, color=look(series).color, linestyle="--", label=name)
    draw_baseline(axes, floor, f"Bayes error, {floor:.1%}")
    axes.set(ylabel="Test error", ylim=(floor - 0.01, min(curve["error"].max(), 0.2) + 0.01))
    k_axis(axes, len(curve))
    percent_ticks(axes.yaxis)
    label_line_ends(axes)
    return Drawing(
        "single_k",
        figure,
        caption=f"Mean test error over {curve['chosen'].sum()} fresh samples, with one standard "
        f"error. The best fixed k, {ripley['best_single_k']['k']}, is known only in hindsight. "
        "No classifier can expect less than the Bayes error.",
        alt="Test error against k, with level lines for the leave-one-out k, the averaged "
        "posteriors and the Bayes error.",
    )
