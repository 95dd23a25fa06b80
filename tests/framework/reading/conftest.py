import pytest

from framework.reading.support import Reader


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)
