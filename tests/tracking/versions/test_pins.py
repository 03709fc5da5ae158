import sys

import numpy as np
import pytest

from knnlab.versions.pins import pinned_to_installed, pinned_versions


def test_the_lock_follows_what_is_installed():
    others = "absent==1.0\nnumpy==0.1 ; sys_platform == 'none'\n"
    lock = pinned_to_installed(f"numpy==1.0\n{others}")
    assert pinned_versions(lock) == {"numpy": np.__version__, "absent": "1.0"}
    assert lock.startswith(f"# Pinned under python3.{sys.version_info.minor}\n")
    assert lock.endswith(others)
    assert pinned_to_installed(lock) == lock


def test_a_library_that_changes_no_result_may_keep_either_version():
    assert f"pytest>=1.0,<={pytest.__version__}" in pinned_to_installed("pytest==1.0").splitlines()
