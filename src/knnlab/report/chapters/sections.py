"""A chapter for each section."""

from knnlab.params import Params
from knnlab.params.sections import SectionSettings
from knnlab.report.blocks import Chapter, Paragraph, load_figures
from knnlab.report.section_tables import models_table, noise_table
from knnlab.report.talking_points import TalkingPoints
from knnlab.tables.store import Store


def chapters(store: Store, params: Params) -> list[Chapter]:
    return [_chapter(store, name, section) for name, section in params.sections.items()]


def _chapter(store: Store, name: str, section: SectionSettings) -> Chapter:
    metrics = store.read_metrics(f"section_{name}")
    tables = store.read_tables(f"sections/{name}")
    figures = load_figures(store, f"sections/{name}")
    say = TalkingPoints(metrics, section.dataset)
    about = [
        f"The task is to tell {metrics['positive']} from {metrics['negative']}.",
        say.split(),
        *metrics["notes"],
        f"The answer key, with the usual mistakes, is reports/keys/{name}.html.",
    ]
    return Chapter(
        f"Section {name}",
        [
            Paragraph(" ".join(about)),
            figures["scaling"],
            figures["choice_of_k"],
            Paragraph(f"{say.runner_up(tables['choice_of_k'])} {say.inside_folds()}"),
            figures["confusion"],
            models_table(tables["models"]),
            figures["by_hand"],
            figures["noise"],
            noise_table(tables["noise_on_the_split"], metrics),
        ],
        findings=[say.scaling(), say.choice(), say.winners()],
        rules=["slice_section", "evaluate_section", "draw_section"],
        settings=section,
    )
