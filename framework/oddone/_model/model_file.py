"""The model file: a zip of `model.json` and numbered `.npy` arrays, under a SHA-256 digest."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
from attrs import evolve

from oddone._model.blend import Blend
from oddone._model.fitted import Fitted
from oddone._model.format_1 import upgrade
from oddone._model.records import pack_record, structure, unpack_record
from oddone._recipes.components import record_type
from oddone._recipes.recipe import Recipe
from oddone._recipes.registry import UNPACKAGED, Registry
from oddone._recipes.validation import Validator
from oddone.contracts import InputError, Threshold

FORMAT = 2
MAX_UNPACKED_BYTES = 4 * 2**30
_MANIFEST, _DIGEST = "model.json", "sha256"
_DAMAGE = (
    ArithmeticError,
    AssertionError,
    AttributeError,
    EOFError,
    LookupError,
    MemoryError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)


def write_model(fitted: Fitted, target: Path | IO[bytes]) -> None:
    recipe = fitted.recipe
    for step in recipe.detectors:
        record_type(type(step.component))
    # The recipe stands in the manifest as its tables, for people to read.
    model, arrays = pack_record(evolve(fitted, recipe=cast(Recipe, None)))
    manifest = {
        "format": FORMAT,
        "oddone": version("oddone"),
        "plugins": fitted.plugins(),
        "recipe": recipe.to_dict(),
        "model": model,
    }
    parts = {_MANIFEST: json.dumps(manifest).encode()}
    for number, array in enumerate(arrays):
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        parts[f"{number}.npy"] = buffer.getvalue()
    _check_size(sum(map(len, parts.values())), "This model")
    parts[_DIGEST] = _digest(parts.values())
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in parts.items():
            # A bare ZipInfo has a fixed date, so one model is always the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 3)


def read_model(source: Path | IO[bytes], registry: Registry) -> Fitted:
    path = str(source) if isinstance(source, Path) else "<open file>"
    try:
        # A pipe cannot seek, which a zip archive needs.
        file = source.open("rb") if isinstance(source, Path) else io.BytesIO(source.read())
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            _check_size(sum(info.file_size for info in archive.infolist()), f"The model {path}")
            return _fitted(archive, path, registry)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{path} is not an oddone model, or it is cut short or altered ({error!s:.100})."
        ) from error


def _fitted(archive: zipfile.ZipFile, path: str, registry: Registry) -> Fitted:
    parts = [archive.read(_MANIFEST)]
    manifest = json.loads(parts[0])
    if manifest["format"] > FORMAT:
        raise InputError(
            f"The model {path} has format {manifest['format']}, from a newer oddone. "
            f"This one reads up to format {FORMAT}; upgrade it."
        )
    parts += [archive.read(f"{number}.npy") for number in range(len(archive.infolist()) - 2)]
    if archive.read(_DIGEST) != _digest(parts):
        raise ValueError("its checksum differs")
    for plugin in manifest["plugins"]:
        _require(plugin, path, registry)
    recipe = Validator(registry).recipe(manifest["recipe"])
    arrays = [np.load(io.BytesIO(part), allow_pickle=False) for part in parts[1:]]
    tree = upgrade(manifest, arrays) if manifest["format"] == 1 else manifest["model"]
    fitted = _with_recipe(unpack_record(tree, arrays, Fitted), recipe)
    # A model that cannot score its own rows is refused now, not halfway through a file.
    fitted.blend.score(fitted.usual.rows.take(np.array([0])))
    return fitted


def _with_recipe(fitted: Fitted, recipe: Recipe) -> Fitted:
    """Give the plugins' records their classes, which come from the components that are named."""
    detectors = []
    for detector, step in zip(fitted.blend.detectors, recipe.detectors, strict=True):
        record = record_type(type(step.component))
        members = (evolve(one, record=structure(one.record, record)) for one in detector.members)
        detectors.append(evolve(detector, members=tuple(members)))
    threshold = structure(fitted.threshold, Threshold)
    return evolve(fitted, recipe=recipe, blend=Blend(tuple(detectors)), threshold=threshold)


def _require(plugin: dict[str, Any], path: str, registry: Registry) -> None:
    kind, name, source = plugin["kind"], plugin["name"], plugin["distribution"]
    if not registry.has(kind, name):
        remedy = (
            "It was not packaged: call oddone.register for it first."
            if source == UNPACKAGED
            else f"Install {source} {plugin['version']} or later."
        )
        needs = f'The model {path} needs the {kind} "{name}". {remedy}'
        raise InputError(" ".join([needs, *registry.failures]))


def _check_size(size: int, subject: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{subject} unpacks to {size / 2**30:.1f} GiB, "
            f"beyond the limit of {MAX_UNPACKED_BYTES // 2**30} GiB."
        )


def _digest(parts: Iterable[bytes]) -> bytes:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest().encode()
