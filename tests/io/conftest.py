import pytest
from messy_tables import Reader


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)
