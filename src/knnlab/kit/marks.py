"""A class's marks as a table, and its written answers and feedback to read."""

from collections import defaultdict

import pandas as pd

from knnlab.kit.grading import Marked
from knnlab.kit.questions import QUESTIONS
from knnlab.results.blocks import Block, Bullets, Chapter, Heading, Paragraph, Table
from knnlab.results.page import render_page
from knnlab.results.wording import counted, joined

FULL_MARKS = sum(question.points for question in QUESTIONS)


def marks_table(marks: dict[str, Marked]) -> pd.DataFrame:
    return pd.DataFrame([{"file": f, "total": m.total, **m.points} for f, m in marks.items()])


def answers_table(marks: dict[str, Marked]) -> pd.DataFrame:
    rows = [{"file": f, "feedback": "\n".join(feedback(m)), **m.written} for f, m in marks.items()]
    return pd.DataFrame(rows).fillna("")


def feedback(marked: Marked) -> list[str]:
    """Each thing to tell the student, once, with the questions that it cost."""
    costs = defaultdict(list)
    for title, message in marked.lost.items():
        for line in message.splitlines():
            costs[line].append(title)
    lines = [f"{line} [{joined(titles, most=4)}]" for line, titles in costs.items()]
    return [marked.trouble, *lines] if marked.trouble else lines


def render_answers(section: str, marks: dict[str, Marked]) -> str:
    """A chapter for each written question, so that it is read across the class; then feedback."""
    chapters = []
    for prompt, answers in answers_table(marks).set_index("file").iloc[:, 1:].items():
        given = answers[answers != ""]
        blocks: list[Block] = [Paragraph(f"{len(given):,} of {len(marks):,} wrote something.")]
        if len(given):
            rows = pd.DataFrame({"File": given.index, "Answer": given.to_numpy()})
            blocks.append(Table("As written", rows))
        chapters.append(Chapter(prompt, blocks))
    told: list[Block] = []
    for file, marked in marks.items():
        if lines := feedback(marked):
            told += [Heading(f"{file}: {marked.total} of {FULL_MARKS}"), Bullets(lines)]
    chapters.append(Chapter("Feedback", told or [Paragraph("Every notebook has full marks.")]))
    lead = f"From {counted(len(marks), 'notebook')}. Written answers are not part of the total."
    return render_page(f"Written answers and feedback for section {section}", lead, chapters)
