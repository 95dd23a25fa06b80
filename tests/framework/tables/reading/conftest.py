import pytest

from framework.tables.reading.support import Reader


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)
