"""The compressors `krimp` and `slim`, which describe rows by a code table of itemsets."""

from collections.abc import Mapping
from pathlib import Path

from oddone.contracts import Compressor, NamedRecipe, hookimpl
from oddone_krimp._compressors import Krimp, Slim


@hookimpl
def oddone_compressors() -> Mapping[str, type[Compressor]]:
    return {"krimp": Krimp, "slim": Slim}


@hookimpl
def oddone_recipes() -> Mapping[str, NamedRecipe]:
    return {"oc3": Path(__file__).parent / "recipes" / "oc3.toml"}
