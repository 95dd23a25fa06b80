"""The compressor `ppm`: each event of a sequence, coded by the events before it."""

from collections.abc import Mapping
from pathlib import Path

from oddone.contracts import Compressor, NamedRecipe, hookimpl
from oddone_ppm._ppm import Ppm


@hookimpl
def oddone_compressors() -> Mapping[str, type[Compressor]]:
    return {"ppm": Ppm}


@hookimpl
def oddone_recipes() -> Mapping[str, NamedRecipe]:
    return {"ppm": Path(__file__).parent / "recipes" / "ppm.toml"}
