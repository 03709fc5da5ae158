"""The settings of the multiscale study."""

from knnlab.params.base import Seed, Settings, SplitCount


class MultiscaleSettings(Settings):
    splits: SplitCount = 30
    seed: Seed = 0
