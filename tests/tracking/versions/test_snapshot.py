import pytest
from toy_study import PLOT

from knnlab.errors import InputError
from knnlab.versions.handoff import hand_off
from knnlab.versions.snapshot import take_snapshot
from knnlab.versions.version import SavedVersion


def test_a_snapshot_takes_what_the_results_need_and_nothing_else(toy, tmp_path):
    toy.add_table()
    toy.set("sections.A1", None)
    toy.write("src/knnlab/toy/palette.py", "")
    toy.edit(PLOT, "COLOUR =", "import knnlab.toy.palette\nCOLOUR =")
    slides = ["figures/lecture/my [draft] é.png", "figures/lecture/*.png"]
    unrelated = ["README.md", "scripts/scratch.py", "staged.txt", "reports/metrics/mine.json"]
    for path in [*slides, *unrelated, "data/raw/private.csv"]:
        toy.write(path, "not for the commit")
    toy.git("add", "staged.txt")

    take_snapshot(toy.root, "v2")

    assert toy.git("show", "--name-status", "--format=", "v2^{}").splitlines() == [
        "A\tdata/raw/.gitignore",
        "A\tdata/raw/clinic.csv.dvc",
        "M\tdvc.lock",
        "M\tparams.yaml",
        "D\treports/metrics/section_A1.json",
        "M\treports/metrics/section_B1.json",
        "M\tresults.dvc",
        "A\tsrc/knnlab/toy/palette.py",
        "M\tsrc/knnlab/toy/plot.py",
    ]
    assert toy.git("diff", "--name-only", "HEAD").split() == ["README.md", "staged.txt"]
    assert toy.git("diff", "--name-only", "--cached").split() == ["staged.txt"]
    saved = SavedVersion(toy.root, "v2")
    assert saved.why_stale() is None
    assert saved.read("data/raw/clinic.csv") == b"4\n5\n"
    assert {path for path in saved.checksums if path.startswith("figures/")} == {
        "figures/lecture/about.png",
        "figures/sections/B1/score.png",
        "figures/sections/B1/score.svg",
    }

    toy.git("checkout", "v1")
    toy.run("dvc", "checkout")
    assert set(slides) <= toy.results().keys()


def test_a_clone_builds_the_users_own_rules_tracked_or_not(toy, tmp_path):
    toy.write("inputs/rows.txt", "1 2")
    toy.write(
        "tools/double.py",
        "from parts import words\nprint(words.twice(open('inputs/rows.txt').read()))",
    )
    toy.write("tools/parts/words.py", "def twice(text): return text * 2")
    toy.write("tools/unused.py", "")
    toy.write("helper.py", "def unit(): return open('inputs/unit.txt').read()")
    toy.write("inputs/unit.txt", "cm")
    toy.write(
        "scripts/note.py",
        "import helper\ndef main(step):\n"
        "    step.write('reports/note.txt', open('work/double.txt').read() + helper.unit())",
    )
    toy.add_rule("note", ["work/double.txt"], ["reports/note.txt"])
    toy.include("mine", 'include: "plain.smk"')
    toy.write(
        "workflow/rules/plain.smk",
        "rule double:\n    input: 'inputs/rows.txt'\n    output: 'work/double.txt'\n"
        "    shell: '{PYTHON} tools/double.py > {output}'\n"
        "rule on_request:\n    input: 'grades.csv'\n    script: '../../scripts/curve.py'",
    )
    toy.write("scripts/curve.py", "")
    toy.write("grades.csv", "private")
    take_snapshot(toy.root, "v2")
    assert toy.git("status", "--porcelain").split()[1::2] == [
        "grades.csv",
        "tools/unused.py",
        "work/",
    ]

    clone = toy.clone(tmp_path / "clone")
    (clone.root / ".dvc/cache").symlink_to(toy.root / ".dvc/cache")
    clone.run("dvc", "checkout", "inputs/rows.txt", "inputs/unit.txt")
    clone.build()
    assert (clone.root / "reports/note.txt").read_text() == "1 21 2\ncm"
    hand_off(toy.root, tmp_path / "ta.tar.gz")  # which checks that its copy is up to date
    toy.run("tar", "-xzf", "../ta.tar.gz", "-C", "..")
    theirs = toy.at(tmp_path / "ta")
    theirs.edit("workflow/rules/plain.smk", "> {output}", ">> {output}")
    assert theirs.build("--dry-run") == {"note", "report"}


def test_with_nothing_changed_it_only_tags(toy):
    assert take_snapshot(toy.root, "again") == []
    assert toy.git("rev-parse", "again^{}") == toy.git("rev-parse", "v1^{}")


@pytest.mark.parametrize("name", ["v1", "v1/b", "main", "HEAD", "two words", "-f", ""])
def test_a_name_that_is_taken_or_unfit_is_refused_before_anything_happens(saved_toys, name):
    with pytest.raises(InputError, match=r"exists already|cannot name a git tag"):
        take_snapshot(saved_toys["one"].root, name)


def test_a_failed_build_saves_nothing(toy):
    before = toy.git("show-ref")
    toy.set("sections.B1.sead", 1)
    result = toy.knnlab("snapshot", "v2", check=False)
    assert result.returncode == 2
    assert "did you mean 'seed'?" in result.stderr
    assert "Traceback" not in result.stderr
    assert toy.git("show-ref") == before
