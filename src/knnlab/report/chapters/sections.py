from knnlab.params import Params
from knnlab.report.blocks import Chapter
from knnlab.tables.store import Store


def chapters(store: Store, params: Params) -> list[Chapter]:
    return []
