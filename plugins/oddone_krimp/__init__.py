"""The compressors `krimp` and `slim`, which describe rows by a code table of itemsets."""

from collections.abc import Mapping

from oddone.contracts import Compressor, hookimpl
from oddone_krimp._compressors import Krimp, Slim


@hookimpl
def oddone_compressors() -> Mapping[str, type[Compressor]]:
    return {"krimp": Krimp, "slim": Slim}
