"""Snakemake and DVC start hundreds of times here, and spend a third of that collecting garbage."""

import atexit
import gc

gc.set_threshold(1_000_000)
atexit.register(gc.freeze)
