"""The real workflow: what reruns, what is kept, and Snakemake's own commands."""

import ast
import re
import shutil
import sys

import pytest
from studies_on_disk import REPOSITORY

from knnlab.results.store import Store
from knnlab.tracking.receipts import LIBRARIES, read_receipts

# Commands, settings, threads and marking, none of which reaches the bytes of a result.
HARMLESS = {
    *("dvc", "dvc_data", "filelock", "knnlab", "packaging", "pydantic", "rich"),
    *("ruamel", "snakemake", "threadpoolctl", "typer", "IPython", "platformdirs", "traitlets"),
}


def test_a_change_to_one_section_reruns_nothing_of_the_other(study):
    assert study.build("--dry-run") == set()
    study.set("sections.B1.seed", 5)
    jobs = study.build("--dry-run")
    assert "evaluate_section/B1" in jobs
    assert {job for job in jobs if not job.endswith("/B1")} == {"report"}


def test_a_change_to_plotting_reruns_no_experiment(study):
    for module in (study.root / "src/knnlab/plots").glob("*.py"):
        module.write_text(module.read_text() + "# edited\n")
    receipts = read_receipts(study.root)
    written = [path for job in study.build("--dry-run") for path in receipts[job].outputs]
    assert any(path.startswith("figures/") for path in written)
    assert [path for path in written if path.endswith(".csv") or "metrics" in path] == []


@pytest.mark.parametrize(
    ("name", "own"),
    [
        ("curse", "curse"),
        ("exercise", "exercise"),
        ("lecture", "lecture|claims"),
        ("multiscale", "multiscale"),
        ("sections", "section|worksheets"),
        ("dataset", "dataset"),
    ],
)
def test_no_other_study_imports_a_studys_settings(built, name, own):
    module = f"src/knnlab/studies/{name}/settings.py"
    jobs = {job for job, receipt in read_receipts(built.root).items() if module in receipt.code}
    assert {job for job in jobs if not re.search(own, job)} == {"report"}


def test_one_figure_is_built_alone_and_its_edited_copy_is_kept(study):
    svg = "figures/exercise/terms.svg"
    before = study.results()
    study.write(svg, "my arrows")
    study.write("figures/exercise/my_diagram.png", "mine")
    study.append("src/knnlab/studies/curse/settings.py", "# a comment\n")
    assert study.build("--dry-run") == {"evaluate_curse", "draw_curse", "draw_exercise", "report"}
    assert study.build(svg) == {"draw_exercise"}
    assert study.results().keys() - before.keys() == {"figures/exercise/my_diagram.png"}
    assert study.results()[svg] == before[svg]
    assert [path.read_text() for path in study.root.glob(f"set-aside/*/{svg}")] == ["my arrows"]


def test_a_job_started_cold_gives_the_bytes_of_a_forked_one(study):
    before = study.results()
    for script in ("evaluate_section", "draw_section"):
        receipt = f"reports/receipts/{script}/A1.json"
        study.run(
            "python", "-P", "src/knnlab/tracking/warm.py", "", f"scripts/{script}.py", receipt
        )
    assert study.results() == before


def test_snakemakes_own_commands_know_every_result(study):
    summary = study.run("snakemake", "--summary").stdout.splitlines()
    rows = [line.split("\t") for line in summary[1:]]
    assert {row[0] for row in rows} == study.results().keys()
    assert {tuple(row[-2:]) for row in rows} == {("ok", "no update")}
    assert "figures/lecture/iris_accuracy.png" in study.run("snakemake", "--filegraph").stdout

    study.run("snakemake", "sections", "--report", "workflow.html")
    page = (study.root / "workflow.html").read_text(encoding="utf-8")
    for section in ("A1", "B1"):
        title = Store(study.root).read_figure_notes(f"sections/{section}")["scaling"].title
        assert page.count(title) == 1

    study.write("figures/talk.pptx", "mine")
    study.build("--delete-all-output")
    assert list(study.results()) == ["figures/talk.pptx"]


def test_the_docs_experiment_is_built_reported_saved_and_committed(study):
    page = (REPOSITORY / "docs/workflow.md").read_text(encoding="utf-8")
    for name in ("dvc.yaml", "dvc.lock", "results.dvc", "requirements.lock"):
        shutil.copy(REPOSITORY / name, study.root)
    for command in ("git init", "dvc init", "git add .", "git commit --message Start"):
        study.run(*command.split())
    steps = re.findall(
        r"(?ms)^(?:Add to )?`(Snakefile|[\w/]+\.\w+)`[^\n]*\n\n```\w+\n(.*?)```", page
    )
    assert len(steps) == 4
    for path, text in steps:
        study.append(path, text)

    assert study.build() == {"by_distance", "report"}
    assert "Which distance suits the wine" in (study.root / "reports/index.html").read_text("utf-8")
    study.write("figures/lecture/my_diagram.png", "mine")
    study.run("knnlab", "snapshot", "mine")
    assert study.run("git", "status", "--porcelain").stdout == ""
    saved = (study.root / "results.dvc").read_text()
    assert "figures/by_distance/accuracy.png" in saved
    assert "my_diagram" not in saved


def test_the_docs_trace_every_figure(built):
    traced = built.run("python", REPOSITORY / "docs/trace_figures.py").stdout
    assert traced == (REPOSITORY / "docs/figures.md").read_text(encoding="utf-8")
    assert traced.count("\n| `lecture/") == len(list(built.root.glob("figures/lecture/*.png")))


def test_dvc_shows_plots_in_a_clone_that_only_snakemake_has_built(study):
    study.run("git", "init")
    study.run("dvc", "init")
    for name in ("dvc.yaml", "dvc.lock", "results.dvc"):
        shutil.copy(REPOSITORY / name, study.root)
    assert "failed" not in study.run("dvc", "plots", "show").stderr
    page = (study.root / "dvc_plots/index.html").read_text(encoding="utf-8")
    assert '"test_accuracy": "0.9692"' in page
    assert "nearest_over_farthest" in page


def test_receipts_know_every_library_that_the_code_imports():
    imported = set()
    for folder in ("src", "scripts"):
        for file in (REPOSITORY / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Import):
                    imported |= {alias.name.partition(".")[0] for alias in node.names}
                elif isinstance(node, ast.ImportFrom) and node.module:
                    imported.add(node.module.partition(".")[0])
    assert imported - sys.stdlib_module_names - HARMLESS - LIBRARIES.keys() == set()
