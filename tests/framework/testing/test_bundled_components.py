import pytest

from oddone._recipes.registry import installed
from oddone.testing import checks

KINDS = ("compressor", "membership", "boundary", "threshold")
BUNDLED = [e for kind in KINDS for e in installed().entries(kind) if e.distribution == "oddone"]


def test_every_plugin_loads_and_every_kind_is_found():
    assert installed().failures == []
    assert {entry.kind for entry in BUNDLED} == set(KINDS)


@pytest.mark.parametrize(
    "check",
    [
        pytest.param(check, id=f"{entry.name}-{check.__name__}")
        for entry in BUNDLED
        for check in checks(entry.value(), kind=entry.kind)
    ],
)
def test_conforms(check):
    check()
