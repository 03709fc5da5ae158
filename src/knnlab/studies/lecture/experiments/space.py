"""How space empties as dimensions are added: bins, balls and shells."""

import numpy as np
import pandas as pd

from knnlab.geometry import ball_share_of_cube, ball_volume, points_per_bin, shell_fraction
from knnlab.results.store import Metrics, Tables
from knnlab.studies.lecture.settings import Ball, Bins, Shell


def run(bins: Bins, ball: Ball, shell: Shell) -> tuple[Tables, Metrics]:
    d = np.arange(1, bins.max_dimensions + 1)
    filling = pd.DataFrame(
        {
            "dimensions": d,
            "points": bins.points,
            "bins": float(bins.per_feature) ** d,
            "points_per_bin": points_per_bin(d, bins.points, bins.per_feature),
        }
    )
    d = np.arange(1, ball.max_dimensions + 1)
    volumes = pd.DataFrame(
        {"dimensions": d, "volume": ball_volume(d), "share_of_cube": ball_share_of_cube(d)}
    )
    d, thickness = np.arange(1, shell.max_dimensions + 1), shell.thickness
    shells = pd.DataFrame(
        {"dimensions": d, "thickness": thickness, "fraction": shell_fraction(d, thickness)}
    )
    peak = volumes["volume"].idxmax()
    # Claims are about d = 40, 100 and 300, so those are reported whatever is drawn.
    return {"bins": filling, "ball": volumes, "shell": shells}, {
        "bins": {
            f"per_point_d{d}": 1 / points_per_bin(d, bins.points, bins.per_feature)
            for d in (40, bins.max_dimensions)
        },
        "ball": {
            "peak_dimensions": volumes["dimensions"][peak],
            "peak_volume": volumes["volume"][peak],
        },
        "shell": {f"d{d}": shell_fraction(d, thickness) for d in (100, 300, shell.max_dimensions)},
    }
