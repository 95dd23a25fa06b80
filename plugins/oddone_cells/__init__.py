"""The compressor `cells`: each cell of a table, coded by the rest of its row."""

from collections.abc import Mapping
from pathlib import Path

from oddone.contracts import Compressor, NamedRecipe, hookimpl
from oddone_cells._cells import Cells


@hookimpl
def oddone_compressors() -> Mapping[str, type[Compressor]]:
    return {"cells": Cells}


@hookimpl
def oddone_recipes() -> Mapping[str, NamedRecipe]:
    return {"cells": Path(__file__).parent / "recipes" / "cells.toml"}
