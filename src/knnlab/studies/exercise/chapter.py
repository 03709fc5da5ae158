"""The prototype exercise, worked step by step."""

from knnlab.results.blocks import Block, Chapter, Heading, Paragraph, Table, load_figures
from knnlab.results.store import Store
from knnlab.studies.exercise.settings import ExerciseSettings
from knnlab.studies.exercise.solution import DISTANCE_RULE, conclusion, working

_HEADINGS = {
    "a": "Nearest neighbour",
    "b": "Three nearest neighbours",
    "c": "Prototypes",
    "d": "Nearest prototype",
    "e": "Normalised and weighted",
}
_MISSING_CELLS = (
    "A cell marked ? is missing. Prototypes and spreads leave it out, and in a distance it takes "
    "its column's mean, or its commonest symbol."
)


def chapters(store: Store, settings: ExerciseSettings) -> list[Chapter]:
    tables = store.read_tables("exercise")
    answers = tables["answers"].set_index("part")
    problem = Table("The table and the query", tables["problem"])
    blocks: list[Block] = [Paragraph(DISTANCE_RULE), problem]
    if any(None in row for row in (*settings.rows, settings.query)):
        blocks.append(Paragraph(_MISSING_CELLS))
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
