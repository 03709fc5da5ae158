"""The prototype exercise, worked step by step, for the report and the worksheets alike."""

from knnlab.results.blocks import Block, Chapter, Heading, Paragraph, Table, load_figures
from knnlab.results.store import Store, Tables
from knnlab.studies.exercise.problem import Problem

_HEADINGS = {
    "a": "Nearest neighbour",
    "b": "Three nearest neighbours",
    "c": "Prototypes",
    "d": "Nearest prototype",
    "e": "Normalised and weighted",
}
_MISSING_VALUES = (
    "A value marked ? is missing. Prototypes and spreads leave it out, and in a distance it takes "
    "its column's mean, or its commonest category."
)
DISTANCE_RULE = (
    "The distance is √(Σ w d²), summed over the columns. For numbers, d is their difference; for "
    "categories it is 0 if they match and 1 if not. Each weight w is 1 until part e."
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


def chapters(store: Store, settings: Problem) -> list[Chapter]:
    tables = store.read_tables("exercise")
    answers = tables["answers"].set_index("part")
    problem = Table("The table and the query", tables["problem"])
    blocks: list[Block] = [Paragraph(DISTANCE_RULE), problem]
    if any(None in row for row in (*settings.rows, settings.query)):
        blocks.append(Paragraph(_MISSING_VALUES))
    for part, heading in _HEADINGS.items():
        blocks += [Heading(f"{part}. {heading}"), Paragraph(answers.loc[part, "question"])]
        blocks += [*working(tables, part), Paragraph(conclusion(tables, part))]
    blocks += load_figures(store, "exercise").values()
    before, after = answers.loc[["d", "e"], "answer"]
    change = "leaves that at" if before == after else "turns that into"
    findings = [
        f"By the nearest prototype, the exercise's query is “{before}”. Normalising and weighting "
        f"the columns {change} “{after}”."
    ]
    rules = ["solve_exercise", "draw_exercise"]
    return [Chapter("Prototypes and column weights", blocks, findings, rules, settings)]


def working(tables: Tables, part: str) -> list[Block]:
    """The tables that lead to one part's answer."""
    return [Table(caption, tables[name]) for name, caption in _WORKING[part].items()]


def conclusion(tables: Tables, part: str) -> str:
    row = tables["answers"].fillna("").set_index("part").loc[part]
    return f"{row['reason']} Answer: {row['answer']}".strip()
