"""Whatever came before, `snakemake` leaves a clean build's bytes, and reruns only what it must."""

import os
import shutil
import signal

import pytest
from studies_on_disk import ENVIRONMENT
from toy_study import EXPERIMENT, JOBS_OF_B1, PLOT, SECTION

from knnlab.versions.snapshot import take_snapshot
from knnlab.versions.version import SavedVersion

DRAWING_JOBS = {"draw/A1", "draw/B1", "report"}
RULES = "workflow/rules/report.smk"


def test_dates_and_snakemakes_scratch_folder_do_not_matter(toy):
    shutil.rmtree(toy.root / ".snakemake")
    for number, path in enumerate(toy.root.glob("[!.]*/**/*")):
        os.utime(path, (0, 4e9 if number % 2 else 1e6))
    assert toy.mend() == set()
    toy.set("sections.B1.seed", 800)
    assert toy.mend() == JOBS_OF_B1


def test_a_dry_run_names_the_cause_and_changes_nothing(toy):
    before = toy.results()
    toy.set("sections.B1.seed", 800)
    toy.set("sections.A1", None)
    result = toy.run("snakemake", "--dry-run")
    assert "stale: the setting sections.B1 changed" in result.stderr
    assert toy.results() == before


def test_an_edit_of_the_same_size_and_date_is_run_not_its_old_bytecode(toy):
    toy.run("python", "-m", "compileall", "-f", "-q", "src/knnlab/toy")
    toy.edit(EXPERIMENT, "SCALE = 1000", "SCALE = 2000")
    assert toy.mend() == {"evaluate/A1", "evaluate/B1"} | DRAWING_JOBS


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [(PLOT, "blue", "pink"), ("src/knnlab/toy/templates/frame.txt", "square", "circle")],
)
def test_a_change_to_plotting_reruns_no_experiment(toy, path, old, new):
    toy.edit(path, old, new)
    assert toy.build() == DRAWING_JOBS
    assert new in (toy.root / "figures/sections/A1/score.png").read_text()


def test_an_upgraded_library_reruns_the_jobs_that_use_it(toy, tmp_path, monkeypatch):
    newer = tmp_path / "site/markupsafe-99.dist-info"
    newer.mkdir(parents=True)
    (newer / "METADATA").write_text("Name: markupsafe\nVersion: 99\n")
    monkeypatch.setitem(ENVIRONMENT, "PYTHONPATH", f"{newer.parent}:{ENVIRONMENT['PYTHONPATH']}")
    assert toy.build() == {"evaluate/A1", "evaluate/B1"} | DRAWING_JOBS
    assert [(each["name"], each["new"]) for each in toy.diff("v1")["libraries"]] == [
        ("markupsafe", "99")
    ]
    toy.knnlab("snapshot", "upgraded")
    assert "markupsafe==99" in toy.git("show", "upgraded:requirements.lock").splitlines()


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("reports/metrics/section_B1.json", "edited by hand"),
        ("data/slices/B1.csv", None),
        ("reports/receipts/evaluate/B1.json", '{"format": 1, "upstream": 3'),
    ],
)
def test_a_damaged_or_deleted_result_is_made_again(toy, path, content):
    (toy.root / path).unlink()
    if content:
        toy.write(path, content)
        os.utime(toy.root / path, (4e9, 4e9))
    assert toy.mend() == JOBS_OF_B1


def test_raw_data_replaced_under_its_old_date(toy):
    toy.add_table()
    take_snapshot(toy.root, "v2")
    toy.edit("data/raw/clinic.csv", "5", "6")
    assert toy.mend() == {"export_table/clinic"} | JOBS_OF_B1
    take_snapshot(toy.root, "v3")
    assert SavedVersion(toy.root, "v3").read("data/raw/clinic.csv") == b"4\n6\n"


def test_a_table_is_never_overwritten_by_its_own_export(toy):
    toy.add_table("./data/datasets/clinic.csv")
    result = toy.run("snakemake", "--cores", "1", check=False)
    assert "a result would overwrite data/datasets/clinic.csv" in result.stderr


def test_an_old_version_checked_out_and_the_newer_edit_redone(toy_at_v2):
    toy = toy_at_v2
    toy.git("checkout", "v1")
    toy.run("dvc", "checkout")
    assert toy.mend() == set()
    toy.set("sections.B1.seed", 800)
    assert toy.mend() == JOBS_OF_B1
    toy.run("dvc", "checkout", "--force")
    assert toy.mend() == JOBS_OF_B1


def test_git_checked_out_without_dvc(toy_at_v2):
    toy_at_v2.git("checkout", "v1")
    assert toy_at_v2.mend() == JOBS_OF_B1


def test_clone_pull_run_then_edit(toy, tmp_path):
    toy.add_remote(tmp_path / "store")
    toy.run("dvc", "push")
    clone = toy.clone(tmp_path / "clone")
    clone.add_remote(tmp_path / "store")
    clone.run("dvc", "pull")
    assert clone.mend() == set()
    clone.set("sections.B1.seed", 800)
    assert clone.mend() == JOBS_OF_B1


def test_a_clone_without_a_remote_builds_everything_and_stays_clean(toy, tmp_path):
    clone = toy.clone(tmp_path / "clone")
    clone.run("dvc", "repro")
    assert clone.results() == toy.results()
    assert clone.git("status", "--porcelain") == ""


def test_dvc_repro_is_not_fooled_by_blessed_results(toy):
    toy.set("sections.B1.seed", 800)
    toy.run("dvc", "commit", "--force")
    toy.run("dvc", "repro")
    assert toy.results() == toy.clean_results()
    toy.set("sections", {})
    toy.run("dvc", "repro")
    assert not [path for path in toy.results() if "A1" in path or "B1" in path]


def test_a_removed_section_takes_its_files_and_leaves_the_users(toy):
    before = toy.results()
    toy.set("sections.C1", SECTION)
    assert toy.build() == {"evaluate/C1", "draw/C1", "report"}
    own = {"figures/sections/C1/mine.png", "reports/metrics/section_C1 copy.json"}
    for path in own:
        shutil.copy(toy.root / "reports/metrics/section_C1.json", toy.root / path)
    toy.set("sections.C1", None)
    assert toy.build() == {"report"}
    after = toy.results()
    assert after.keys() - before.keys() == own
    assert before.items() <= after.items()


def test_leftovers_go_even_after_their_receipts_were_deleted(toy):
    toy.set("sections.C1", SECTION)
    toy.set("figures.pdf", True)
    toy.build()
    shutil.rmtree(toy.root / "reports")
    toy.git("restore", "params.yaml")
    toy.mend()


def test_metrics_of_a_section_that_a_clone_never_built_go(toy, tmp_path):
    clone = toy.clone(tmp_path / "clone")
    clone.set("sections.A1", None)
    clone.build()
    assert not (clone.root / "reports/metrics/section_A1.json").exists()


def test_an_input_added_to_a_rule_is_built_and_one_taken_away_is_removed(toy):
    toy.write("scripts/extra.py", 'def main(step):\n    step.write("figures/x.png", "")\n')
    wiring = (toy.root / RULES).read_text()
    toy.write(
        RULES, wiring.replace("        results_of(", '        "figures/x.png", results_of(', 1)
    )
    toy.add_rule("extra", outputs=["figures/x.png"], file="report")
    shutil.rmtree(toy.root / ".snakemake")  # Snakemake's own notes would give it away
    assert toy.build() == {"extra", "report"}
    toy.write(RULES, wiring)
    assert toy.build() == {"report"}
    (toy.root / "scripts/extra.py").unlink()
    assert toy.results() == toy.clean_results()


def test_the_kit_is_kept_fresh_only_once_it_exists(toy):
    assert toy.build("all", "kit") == {"kit_section/A1", "kit_section/B1"}
    toy.set("sections.B1.seed", 800)
    toy.set("sections.A1", None)
    assert toy.mend() == JOBS_OF_B1 | {"kit_section/B1"}
    shutil.rmtree(toy.root / "reports/kit")
    assert toy.build("--dry-run") == set()


def test_a_failed_job_leaves_no_half_written_output(toy):
    before = toy.results()
    toy.edit("scripts/evaluate.py", '"\\n".join(rows))', '"half"); 1 / 0')
    assert toy.run("snakemake", "--cores", "2", check=False).returncode == 1
    assert toy.results().items() < before.items()


def test_the_run_after_a_sigkill_recovers(toy):
    toy.set("sections.B1.seed", 800)
    with toy.paused_build() as snakemake:
        os.killpg(snakemake.pid, signal.SIGKILL)
    assert toy.mend() == JOBS_OF_B1


def test_ctrl_c_gets_one_line(toy):
    toy.set("sections.B1.seed", 800)
    with toy.paused_build(["knnlab", "snapshot", "v2"]) as snapshot:
        os.killpg(snapshot.pid, signal.SIGINT)
    assert snapshot.returncode == 130
    assert snapshot.errors.endswith("jobs...\ninterrupted; run again to finish\n")


def test_a_disk_that_fills_gets_one_line(toy):
    toy.append(
        "Snakefile",
        "import shutil\nusage = shutil.disk_usage('.')\n"
        "shutil.disk_usage = lambda _: usage._replace(free=0) if os.listdir('full') else usage\n",
    )
    (toy.root / "full").mkdir()
    toy.include("mine", "rule fill:\n    shell: 'touch full/now; false'")
    said = toy.run("snakemake", "fill", "--cores", "1", "--quiet", "rules", check=False).stderr
    assert said.endswith(
        "jobs...\nerror: the disk is full, or nearly; free some space, then run again\n"
    )


def test_a_job_that_outlives_snakemake_cannot_overwrite_newer_results(toy):
    toy.set("sections.B1.seed", 5)
    with toy.paused_build() as snakemake:
        snakemake.kill()
        snakemake.wait()
        toy.set("sections.B1.seed", 800)
        toy.build()
    assert toy.results() == toy.clean_results()


def test_a_second_snakemake_is_refused_and_harms_nothing(toy):
    toy.set("sections.B1.seed", 800)
    with toy.paused_build() as first:
        second = toy.run("snakemake", "--cores", "1", check=False)
    assert second.returncode == 2
    assert "already running in this folder" in second.stderr
    assert first.returncode == 0
    assert toy.results() == toy.clean_results()


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [("params.yaml", "seed: 800", "seed: 702"), (EXPERIMENT, "SCALE = 1000", "SCALE = 2000")],
)
def test_an_edit_during_a_run_is_no_success(toy, path, old, new):
    toy.set("sections.B1.seed", 800)
    with toy.paused_build() as snakemake:
        toy.edit(path, old, new)
    assert snakemake.returncode == 2
    assert f"{path} changed" in snakemake.errors
    assert "run snakemake again" in snakemake.errors
    assert toy.build("--dry-run") >= JOBS_OF_B1


def test_a_file_is_a_target_and_builds_only_what_it_needs(toy):
    toy.set("sections.A1.seed", 5)
    toy.set("sections.B1.seed", 800)
    assert toy.build("figures/sections/B1/score.png") == {"evaluate/B1", "draw/B1"}
    assert toy.build() == {"evaluate/A1", "draw/A1", "report"}


def test_touch_cannot_bless_a_stale_result(toy):
    toy.set("sections.B1.seed", 800)
    toy.build("--touch")
    assert toy.mend() == JOBS_OF_B1


def test_a_forced_rule_reruns_what_follows_it(toy):
    assert toy.build("--forcerun", "draw") == DRAWING_JOBS


def test_results_that_a_checkout_left_behind_go_with_nothing_else_to_do(toy):
    saved = {path: (toy.root / path).read_bytes() for path in toy.results()}
    toy.set("sections.C1", SECTION)
    toy.build()
    toy.git("restore", "params.yaml")
    for path, content in saved.items():
        (toy.root / path).write_bytes(content)
    assert "is left over" in toy.run("snakemake", "--dry-run").stderr
    assert toy.build() == set()
    assert toy.results().keys() == saved.keys()


def test_another_directory_is_refused_in_a_line(toy, tmp_path):
    result = toy.run("snakemake", "--cores", "1", "--directory", tmp_path / "else", check=False)
    assert result.returncode == 2
    assert result.stderr.splitlines()[-1].startswith("error: a study builds in its own folder")


def test_settings_on_the_command_line_are_refused_not_ignored(toy):
    result = toy.run("snakemake", "--cores", "1", "--config", "seed=1", check=False)
    assert "edit params.yaml" in result.stderr
