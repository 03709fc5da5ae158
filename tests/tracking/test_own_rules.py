"""A user's own experiments and rules: tracked, saved, and never silently stale."""

import re
import shutil
from importlib.metadata import version

from toy_study import SECTION

from knnlab.tracking.receipts import read_receipts

NOTE = "reports/tables/mine/note.csv"


def add_script(toy, body, inputs=()):
    toy.write("scripts/mine.py", f"def main(step):\n    {body}\n")
    toy.add_rule("mine", inputs, [NOTE])


def note(toy):
    return (toy.root / NOTE).read_text()


def errors_of(toy):
    result = toy.run("snakemake", "--cores", "2", "--keep-going", check=False)
    assert result.returncode
    assert "Traceback" not in result.stderr
    return "\n".join(re.findall(r"error: .*", result.stderr))  # jobs write amid Snakemake's lines


def test_modules_files_folders_and_settings_rerun_it_and_travel_with_it(toy, tmp_path):
    sources = {"helper.py": "A = 1", "scripts/other.py": "B = 1", "data/raw/more/c.txt": "1"}
    for path, text in sources.items():
        toy.write(path, text)
    toy.set("custom.d", 1)
    add_script(
        toy,
        "import glob, helper, other; "
        "c = [open(name).read() for name in sorted(glob.glob('data/raw/more/*.txt'))]; "
        f"print(helper.A, other.B, *c, step.settings('custom.d'), file=open('{NOTE}', 'w'))",
    )
    assert toy.build() == {"mine", "report"}
    for path in sources:
        toy.edit(path, "1", "2")
        assert toy.build(NOTE) == {"mine"}, path
    toy.write("data/raw/more/d.txt", "3")
    assert toy.build(NOTE) == {"mine"}
    toy.set("custom.d", 4)
    toy.knnlab("snapshot", "mine")
    assert note(toy) == "2 2 2 3 4\n"

    clone = toy.clone(tmp_path / "clone")
    shutil.copytree(toy.root / ".dvc/cache", clone.root / ".dvc/cache")
    clone.run("dvc", "checkout")
    assert clone.build("--forcerun", "mine") == {"mine", "report"}
    assert clone.results() == toy.results()


def test_its_receipt_has_any_library_and_outside_data_but_no_librarys_source(toy, tmp_path):
    names = ["../near.csv", str(tmp_path / "far.csv"), "../library.py"]
    for name in names:
        toy.write(name, "1")
    add_script(toy, f"import tabulate; step.write('{NOTE}', str([*map(open, {names})]))")
    toy.build(NOTE)
    receipt = read_receipts(toy.root)["mine"]
    assert receipt.libraries == {"tabulate": version("tabulate")}
    assert receipt.files.keys() & names == set(names[:2])


def test_a_job_that_dies_fails_the_build(toy):
    add_script(toy, f"import os; open('{NOTE}', 'w').write('half'); os.kill(os.getpid(), 9)")
    assert toy.run("snakemake", "--cores", "1", check=False).returncode == 1
    assert not (toy.root / NOTE).exists()


def test_wildcards_take_the_sections_and_the_values_that_a_rule_asks_for(toy):
    toy.write("scripts/mine.py", "def main(step, *names):\n    step.write(step.outputs[0], '')\n")
    for name in ("section", "k"):
        toy.include(
            "mine",
            f"rule by_{name}:\n    input: script=tracked('scripts/mine.py')\n"
            f"    output: 'figures/{name}/{{{name}}}.png', "
            f"receipt='reports/receipts/by_{name}/{{{name}}}.json'\n    shell: RUN",
        )
    toy.include("mine", "rule ks:\n    input: expand('figures/k/{k}.png', k=[3, 5])")
    toy.set("sections.C1", SECTION)
    own = {job for job in toy.build() if job.startswith("by_")}
    assert own == {"by_section/A1", "by_section/B1", "by_section/C1", "by_k/3", "by_k/5"}


def test_an_ordinary_rule_follows_its_input_params_and_code(toy):
    toy.include(
        "mine",
        "rule plain:\n    input: 'reports/metrics/section_B1.json'\n    output: 'plain.txt'\n"
        "    params: word='one'\n    shell: '(cat {input}; echo {params.word} red) > {output}'",
    )
    add_script(toy, f"step.write('{NOTE}', open('plain.txt').read())", ["plain.txt"])
    toy.build(NOTE)
    for path, old, new, shown in [
        ("params.yaml", "seed: 702", "seed: 800", "0.806"),
        ("workflow/rules/mine.smk", "'one'", "'two'", "two"),
        ("workflow/rules/mine.smk", " red", " tan", "tan"),
    ]:
        toy.edit(path, old, new)
        toy.build(NOTE)
        assert shown in note(toy)


def test_a_mistake_in_a_script_names_its_cure(toy):
    cures = {
        "open('reports/keys/A1.html').read()": "add it to the input of its rule",
        "step.write('figures/x.png', '')": "add it to the output of its rule",
        "pass": "did not write figures/2.png",
        "step.settings('custom.depth')": "params.yaml has no setting custom.depth",
    }
    for number, body in enumerate(cures):
        toy.write(f"scripts/mine{number}.py", f"def main(step):\n    {body}\n")
        toy.add_rule(f"mine{number}", outputs=[f"figures/{number}.png"])
    said = errors_of(toy)
    assert [cure for cure in cures.values() if cure not in said] == []


def test_an_input_that_has_gone_is_no_success(toy):
    toy.write("notes.txt", "")
    add_script(toy, f"step.write('{NOTE}', '')", ["notes.txt"])
    toy.build()
    (toy.root / "notes.txt").unlink()
    assert "needs notes.txt, which is missing" in errors_of(toy)
