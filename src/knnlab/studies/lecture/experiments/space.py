"""How space empties as dimensions are added: bins, balls and shells."""

import numpy as np
import pandas as pd

from knnlab.geometry import ball_share_of_cube, ball_volume, points_per_bin, shell_fraction
from knnlab.results.store import Metrics, Tables

_BINS, _POINTS = 10, 10_000
_THICKNESS = 0.01


def run() -> tuple[Tables, Metrics]:
    d = np.arange(1, 41)
    bins = pd.DataFrame(
        {
            "dimensions": d,
            "points": _POINTS,
            "bins": float(_BINS) ** d,
            "points_per_bin": points_per_bin(d, _POINTS, _BINS),
        }
    )
    d = np.arange(1, 21)
    ball = pd.DataFrame(
        {"dimensions": d, "volume": ball_volume(d), "share_of_cube": ball_share_of_cube(d)}
    )
    d = np.arange(1, 301)
    shell = pd.DataFrame(
        {"dimensions": d, "thickness": _THICKNESS, "fraction": shell_fraction(d, _THICKNESS)}
    )
    peak = ball["volume"].idxmax()
    return {"bins": bins, "ball": ball, "shell": shell}, {
        "bins": {"per_point_d40": 1 / points_per_bin(40, _POINTS, _BINS)},
        "ball": {"peak_dimensions": ball["dimensions"][peak], "peak_volume": ball["volume"][peak]},
        "shell": {f"d{d}": shell_fraction(d, _THICKNESS) for d in (100, 300)},
    }
