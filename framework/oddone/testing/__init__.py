"""The conformance suite: what the core takes for granted of each kind of component."""

from collections.abc import Callable

from oddone._recipes.components import views_of
from oddone.contracts import KINDS, Sequences, Table
from oddone.testing._boundaries import BoundarySuite
from oddone.testing._compressors import CompressorSuite
from oddone.testing._memberships import MembershipSuite
from oddone.testing._sequences import SequenceSuite
from oddone.testing._suite import Suite
from oddone.testing._tables import TableSuite
from oddone.testing._thresholds import ThresholdSuite

__all__ = ["checks"]

_SUITES: dict[str, type[Suite]] = {
    "compressor": CompressorSuite,
    "membership": MembershipSuite,
    "boundary": BoundarySuite,
    "threshold": ThresholdSuite,
}
_BY_VIEW: dict[type, type[Suite]] = {Table: TableSuite, Sequences: SequenceSuite}


def checks(component: object, *, kind: str) -> list[Callable[[], None]]:
    """The checks for a component, given as an instance with the options to test.

    Each is a named function of no arguments that raises if the component breaks its contract:

        @pytest.mark.parametrize("check", checks(MyCompressor(), kind="compressor"))
        def test_conforms(check):
            check()

    Later versions may add checks and rename them.
    """
    if kind not in KINDS:
        raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}")
    if isinstance(component, type):
        raise TypeError(f"checks takes an instance: pass {component.__name__}(), not the class")
    views = views_of(type(component)) if hasattr(component, "fit") else ()
    suites = [_BY_VIEW[v](component, kind) for v in views if v in _BY_VIEW and KINDS[kind].scores]
    if not suites or KINDS[kind].view in views:
        suites.append(_SUITES[kind](component, kind))
    return [getattr(one, name) for one in suites for name in dir(one) if name.startswith("check_")]
