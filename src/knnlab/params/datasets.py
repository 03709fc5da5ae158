"""How to study one of the user's tables."""

from knnlab.params.base import Seed
from knnlab.params.tables import TableSettings


class DatasetSettings(TableSettings):
    seed: Seed = 0
