import runpy
import sys

import pytest
from section_kits import kit
from studies_on_disk import REPOSITORY

from knnlab.errors import InputError


def test_the_target_builds_the_kit_and_nothing_else(study):
    pytest.importorskip("otter")
    assert not (study.root / "reports/kit").exists()
    assert study.build("kit") == {"kit_section/A1", "kit_section/B1"}
    student = study.root / "reports/kit/A1/student"
    assert {path.name for path in student.rglob("*")} == {"activity.ipynb", "data.csv"}
    for path in ("student/activity.ipynb", "staff/solution.ipynb"):
        assert (student.parent / path).read_text(encoding="utf-8") == kit("A1")[path]
    assert (student.parent / "staff/autograder.zip").is_file()


def test_without_otter_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "otter", None)
    main = runpy.run_path(str(REPOSITORY / "scripts/kit_section.py"))["main"]
    with pytest.raises(InputError, match="pip install otter-grader"):
        main(None, "A1")
