"""params.yaml, validated."""

from knnlab.params.loading import load_params
from knnlab.params.study import Params

__all__ = ["Params", "load_params"]
