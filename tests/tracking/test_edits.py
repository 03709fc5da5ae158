"""A result that was edited by hand is set aside before anything replaces or deletes it."""

import pytest
from toy_study import SECTION

SVG = "figures/sections/B1/score.svg"


def copies(study):
    return sorted(
        path.read_text() for path in study.root.glob("set-aside/**/*.*") if path.is_file()
    )


@pytest.mark.parametrize("options", [[], ["--forceall"], ["--delete-all-output"]])
def test_the_copy_is_kept_and_named(toy, options):
    toy.write(SVG, "my arrows")
    said = toy.run("snakemake", "--cores", "2", *options).stderr
    place = said.partition(f"kept: {SVG} had been edited by hand; your copy is ")[2].strip()
    assert (toy.root / place).read_text() == "my arrows"
    assert copies(toy) == ["my arrows"]


def test_a_removed_section_leaves_its_edited_notebook(toy):
    toy.build("kit")
    toy.write("reports/kit/B1/staff/solution.ipynb", "my hints")
    toy.set("sections.B1", None)
    toy.mend()
    assert copies(toy) == ["my hints"]


def test_a_file_that_lay_where_a_new_result_goes_is_kept(toy):
    toy.write("figures/sections/C1/score.png", "my sketch")
    toy.set("sections.C1", SECTION)
    toy.build()
    assert copies(toy) == ["my sketch"]


def test_a_failed_job_loses_no_edit(toy):
    toy.write(SVG, "my arrows")
    toy.append("scripts/draw.py", "1 / 0\n")
    assert toy.run("snakemake", "--cores", "2", check=False).returncode == 1
    assert copies(toy) == ["my arrows"]


def test_nothing_is_set_aside_by_a_dry_run_or_for_what_git_has(toy, tmp_path):
    clone = toy.clone(tmp_path / "clone")
    clone.set("sections.B1.seed", 800)
    clone.build()
    clone.write(SVG, "my arrows")
    clone.build("--dry-run")
    assert not (clone.root / "set-aside").exists()
