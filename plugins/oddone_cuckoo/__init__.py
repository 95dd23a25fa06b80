"""Memberships from clusters, found by kernel k-means or by cuckoo search."""

from collections.abc import Mapping

from oddone.contracts import MembershipGenerator, hookimpl
from oddone_cuckoo import _generators


@hookimpl
def oddone_membership_generators() -> Mapping[str, type[MembershipGenerator]]:
    return {"kernel-kmeans": _generators.KernelKMeans, "cuckoo-kmeans": _generators.CuckooKMeans}
