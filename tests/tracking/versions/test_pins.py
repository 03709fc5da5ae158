import sys

import numpy as np
import pytest

from knnlab.versions.pins import LOCK, pin_installed, pinned_versions


def test_the_lock_follows_what_is_installed(tmp_path):
    others = "absent==1.0\nnumpy==0.1 ; sys_platform == 'none'\n"
    (tmp_path / LOCK).write_text(f"numpy==1.0\n{others}")
    pin_installed(tmp_path)
    lock = (tmp_path / LOCK).read_text()
    assert pinned_versions(lock) == {"numpy": np.__version__, "absent": "1.0"}
    assert lock.startswith(f"# Pinned under python3.{sys.version_info.minor}\n")
    assert lock.endswith(others)
    pin_installed(tmp_path)
    assert (tmp_path / LOCK).read_text() == lock


def test_a_library_that_changes_no_result_may_keep_either_version(tmp_path):
    (tmp_path / LOCK).write_text("pytest==1.0\n")
    pin_installed(tmp_path)
    assert f"pytest>=1.0,<={pytest.__version__}" in (tmp_path / LOCK).read_text().splitlines()
