"""Memberships from each row's neighbourhood in kernel space."""

from collections.abc import Mapping

from oddone.contracts import MembershipGenerator, hookimpl
from oddone_lof import _lof


@hookimpl
def oddone_membership_generators() -> Mapping[str, type[MembershipGenerator]]:
    return {"kernel-lof": _lof.KernelLof}
