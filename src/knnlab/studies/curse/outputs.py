"""The names of the curse study's tables and figures."""

from knnlab.results.paths import Outputs

_DRAWN = ["concentration", "shells", "contrast", "collapse", "rescues", "hubs", "copies", "words"]
CURSE = Outputs(tables=[*_DRAWN, "rescue_gains"], figures=_DRAWN)
