"""The model file: a zip of `model.json` and numbered `.npy` arrays, under a SHA-256 digest."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from attrs import evolve

from oddone._fitting.model import Decision, Fitted, State
from oddone._fitting.scorer import CodeMember, Detector, Scorer
from oddone._recipes.components import record_type
from oddone._recipes.recipe import Recipe, Step
from oddone._recipes.registry import UNPACKAGED, Registry
from oddone._recipes.validation import Validator
from oddone._storage.records import pack_record, structure, unpack_record
from oddone.contracts import InputError

FORMAT = 1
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


def write_model(fitted: Fitted, path: Path, registry: Registry) -> None:
    recipe = fitted.recipe
    for step in recipe.detectors:
        record_type(type(step.component))
    steps = (*recipe.memberships, *recipe.detectors, recipe.threshold)
    entries = [registry.find(step.kind, step.use) for step in steps]
    (state, decision), arrays = pack_record((fitted.state, fitted.decision))
    manifest = {
        "format": FORMAT,
        "oddone": version("oddone"),
        "plugins": [
            {"kind": e.kind, "name": e.name, "distribution": e.distribution, "version": e.version}
            for e in entries
        ],
        "recipe": recipe.to_dict(),
        "state": state,
        "decision": decision,
    }
    parts = {_MANIFEST: json.dumps(manifest).encode()}
    for number, array in enumerate(arrays):
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        parts[f"{number}.npy"] = buffer.getvalue()
    _check_size(sum(map(len, parts.values())), "This model")
    parts[_DIGEST] = _digest(parts.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            # A bare ZipInfo has a fixed date, so one model is always the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 3)


def read_model(path: Path, registry: Registry) -> Fitted:
    try:
        file = path.open("rb")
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


def _fitted(archive: zipfile.ZipFile, path: Path, registry: Registry) -> Fitted:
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
    state = _with_records(unpack_record(manifest["state"], arrays, State), recipe)
    # A model that cannot score its own rows is refused now, not halfway through a file.
    state.scorer.score(state.usual.rows.take(np.array([0])))
    return Fitted(recipe, state, unpack_record(manifest["decision"], arrays, Decision))


def _with_records(state: State, recipe: Recipe) -> State:
    """Give the plugins' records their classes, which come from the components that are named."""

    def rebuilt(detector: Detector, step: Step) -> Detector:
        record = record_type(type(step.component))
        members = tuple(
            evolve(member, code=structure(member.code, record))
            if isinstance(member, CodeMember)
            else evolve(member, boundary=structure(member.boundary, record))
            for member in detector.members
        )
        return evolve(detector, members=members)

    pairs = zip(state.scorer.detectors, recipe.detectors, strict=True)
    return evolve(state, scorer=Scorer(tuple(rebuilt(*pair) for pair in pairs)))


def _require(plugin: dict[str, Any], path: Path, registry: Registry) -> None:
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
