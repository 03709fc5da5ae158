"""Snakemake and DVC start hundreds of times in these tests; this halves what that costs."""

import atexit
import gc
import sys

gc.set_threshold(1_000_000)
atexit.register(gc.freeze)

if "snakemake" in " ".join(sys.orig_argv):
    import functools
    import pkgutil

    every_module = pkgutil.iter_modules

    @functools.cache
    def installed():
        """As on an instructor's machine: without the Slurm plugin, which imports pandas."""
        return [module for module in every_module() if "plugin_slurm" not in module.name]

    # Snakemake lists all modules once for each kind of plugin.
    pkgutil.iter_modules = lambda *a, **k: every_module(*a, **k) if a or k else installed()
