import sys

import numpy as np

from knnlab.tracking.versions.pins import LOCK, pin_installed, pinned_versions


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
