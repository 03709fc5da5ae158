"""A chapter for each section."""

from knnlab.results.blocks import Chapter, Heading, Links, Paragraph, load_figures
from knnlab.results.store import Store
from knnlab.studies.sections.answer_key import models_table, noise_table
from knnlab.studies.sections.records import read_section
from knnlab.studies.sections.settings import SectionSettings
from knnlab.studies.sections.talking_points import TalkingPoints, choice_name


def section_chapter(store: Store, name: str, section: SectionSettings) -> Chapter:
    tables, metrics = read_section(store, name)
    figures = load_figures(store, f"sections/{name}")
    say = TalkingPoints(metrics, section.dataset)
    about = [
        f"The task is to tell {metrics['positive']} from {metrics['negative']}.",
        say.split(),
        *metrics["notes"],
    ]
    handouts = {
        "Answer key": f"keys/{name}.html",
        "Problem sheets": f"worksheets/{name}/problems.html",
        "Their solutions": f"worksheets/{name}/solutions.html",
    }
    return Chapter(
        f"Section {name}",
        [
            Links(handouts),
            Paragraph(" ".join(about)),
            Heading("Scaling, and the choice of k"),
            Paragraph(say.scaling()),
            figures["scaling"],
            Paragraph(
                f"{say.choice()} {say.runner_up(tables['choice_of_k'])} {say.inside_folds()}"
            ),
            figures["choice_of_k"],
            Heading("Three classifiers"),
            figures["confusion"],
            models_table(metrics),
            Heading("Naive Bayes by hand, on a small table of its own"),
            figures["by_hand"],
            Heading("Noise columns"),
            figures["noise"],
            noise_table(tables["noise_on_the_split"], metrics),
            Paragraph(say.rescue()),
        ],
        findings=[f"Cross-validation chooses {choice_name(metrics)}. {say.winners()}"],
        rules=["slice_section", "evaluate_section", "draw_section", "write_worksheets"],
        settings=section,
    )
