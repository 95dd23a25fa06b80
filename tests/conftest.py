import pytest
from hypothesis import settings

from oddone._recipes.registry import installed

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def registry():
    """The process's registry, forgetting afterwards what the test registered."""
    yield installed()
    installed.cache_clear()
