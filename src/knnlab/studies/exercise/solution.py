"""The prototype exercise on a page, for the report and the worksheets alike."""

from knnlab.results.blocks import Block, Table
from knnlab.results.store import Tables

DISTANCE_RULE = (
    "The distance is √(Σ w d²), summed over the columns. The gap d is the difference between two "
    "numbers; between two symbols it is 0 if they match and 1 if not. Each weight w is 1 until "
    "part e."
)

_WORKING = {
    "a": {"neighbours": "From the query to each row"},
    "b": {},
    "c": {"prototypes": "The prototypes"},
    "d": {"to_prototypes": "From the query to each prototype"},
    "e": {
        "normalised": "After normalising",
        "weights": "Each column's spread and weight",
        "weighted": "To each prototype, normalised and weighted",
    },
}


def working(tables: Tables, part: str) -> list[Block]:
    """The tables that lead to one part's answer."""
    return [Table(caption, tables[name]) for name, caption in _WORKING[part].items()]


def conclusion(tables: Tables, part: str) -> str:
    row = tables["answers"].fillna("").set_index("part").loc[part]
    return f"{row['reason']} Answer: {row['answer']}".strip()
