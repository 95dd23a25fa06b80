"""The compressor `pack`: a decision tree for each item."""

from collections.abc import Mapping

from oddone.contracts import Compressor, hookimpl
from oddone_pack._pack import Pack


@hookimpl
def oddone_compressors() -> Mapping[str, type[Compressor]]:
    return {"pack": Pack}
