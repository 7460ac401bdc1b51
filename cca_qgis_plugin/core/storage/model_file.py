"""The .ccamodel file: a ZIP of versioned JSON and plain arrays. See docs/model-file.md."""

from __future__ import annotations

import io
import json
import math
import zipfile
from pathlib import Path

import numpy as np

from ..errors import (
    MAX_DISTRICTS,
    MAX_MODEL_BYTES,
    MAX_PREDICTORS,
    MAX_REGIONS,
    InputError,
    check_limit,
)
from ..evaluation.bundle import Bundle, FinalModel
from ..evaluation.results import TABLES
from ..feedback import Feedback
from ..i18n import tr
from ..learners.catalogue import SETTINGS
from ..learners.predictors import Network
from ..learners.regression import Regressor
from ..learners.risk import RiskModel
from ..rows import Rows
from .codec import decode, encode
from .upgrade import VERSION, upgrade

FORMAT = "ccamodel"

_MANIFEST = "model.json"
_MAX_MANIFEST_BYTES = 20_000_000
_MAX_MEMBERS = 2000
_MAX_KNOTS = 2000


def save(bundle: Bundle, path: Path, feedback: Feedback) -> None:
    arrays: dict[str, np.ndarray] = {}

    def store(array: np.ndarray) -> str:
        name = f"arrays/{len(arrays)}.npy"
        arrays[name] = array
        return name

    manifest = {"format": FORMAT, "version": VERSION, "content": encode(bundle, store)}
    # Never write a file that `load` would refuse.
    size = sum(array.nbytes + 256 for array in arrays.values()) + _MAX_MANIFEST_BYTES
    if size > MAX_MODEL_BYTES:
        raise InputError(
            tr(
                "The model file would be over {limit:,} bytes. Use fewer trees, or a larger node "
                "size.",
                limit=MAX_MODEL_BYTES,
            )
        )
    with zipfile.ZipFile(path, "w") as archive:
        # Entries carry no time, so the same run gives the same bytes.
        text = json.dumps(manifest, ensure_ascii=False, allow_nan=False)
        archive.writestr(zipfile.ZipInfo(_MANIFEST), text, zipfile.ZIP_DEFLATED, 1)
        for name, array in arrays.items():
            feedback.check()
            buffer = io.BytesIO()
            np.save(buffer, np.ascontiguousarray(array), allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(name), buffer.getbuffer(), zipfile.ZIP_DEFLATED, 1)


def load(path: Path) -> Bundle:
    if not path.is_file():
        raise InputError(tr("There is no model file at '{path}'. Check the path.", path=path))
    check_limit(path.stat().st_size, MAX_MODEL_BYTES, path.name, tr("bytes"))
    try:
        with zipfile.ZipFile(path) as archive:
            bundle = _read(archive, path.name)
        _require(_is_sound(bundle))
    except InputError:
        raise
    except Exception as error:  # whatever a damaged archive, its JSON or its arrays may raise
        raise InputError(
            tr(
                "'{name}' is damaged, or is not a CCA Incidence model file. Copy it again, or "
                "train the model again.",
                name=path.name,
            )
        ) from error
    return bundle


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError(FORMAT)


def _read(archive: zipfile.ZipFile, name: str) -> Bundle:
    members = {member.filename: member for member in archive.infolist()}
    check_limit(
        sum(m.file_size for m in members.values()), MAX_MODEL_BYTES, name, tr("bytes when unpacked")
    )
    _require(len(members) <= _MAX_MEMBERS and members[_MANIFEST].file_size <= _MAX_MANIFEST_BYTES)

    def unpack(entry: str) -> bytes:
        member = members.pop(entry)  # once each, or a small file could fill memory with copies
        _require(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))
        with archive.open(member) as stream:
            return stream.read(member.file_size)

    manifest = json.loads(unpack(_MANIFEST))
    _require(manifest["format"] == FORMAT and manifest["version"] >= 1)
    if manifest["version"] > VERSION:
        raise InputError(
            tr(
                "'{name}' has format version {version}, which is newer than this release reads "
                "({ours}). Update the plugin.",
                name=name,
                version=int(manifest["version"]),
                ours=VERSION,
            )
        )
    content = upgrade(manifest["content"], manifest["version"])
    return decode(content, Bundle, lambda entry: _array(unpack(entry)))


def _array(data: bytes) -> np.ndarray:
    """Unlike np.load, this never allocates what a header merely claims."""
    stream = io.BytesIO(data)
    _require(np.lib.format.read_magic(stream) == (1, 0))
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    _require(
        dtype.kind in "fib" and not fortran and len(shape) in (1, 2) and max(shape) <= len(data) * 8
    )
    return np.frombuffer(data, dtype, math.prod(shape), stream.tell()).reshape(shape)


def _is_sound(bundle: Bundle) -> bool:
    evaluation, width = bundle.evaluation, len(bundle.evaluation.predictors)
    return (
        0 < width <= MAX_PREDICTORS
        and all(len(getattr(evaluation, table)) <= MAX_DISTRICTS for table in TABLES)
        and evaluation.is_sound()
        and len(evaluation.regions) <= MAX_REGIONS
        and len(set(bundle.regions)) == len(bundle.regions) <= MAX_REGIONS
        and set(evaluation.options.settings) <= {setting.name for setting in SETTINGS}
        and set(bundle.models) == set(evaluation.models)
        and bundle.training.shape == (len(evaluation.districts), width)
        and bool(np.isfinite(bundle.training).all())
        and all(_works(model, bundle.training[:3]) for model in bundle.models.values())
    )


def _works(model: FinalModel, x: np.ndarray) -> bool:
    """Bound the work of a prediction, then try one."""
    predictor, width = model.predictor, x.shape[1]
    vectors = [model.applicability.weights]
    if isinstance(predictor, (Regressor, RiskModel)):
        vectors += vars(predictor.inputs).values()
    if isinstance(predictor, Regressor):
        function = predictor.function
        _require(function.is_sound() if isinstance(function, Network) else function.is_sound(width))
    if isinstance(predictor, RiskModel):
        surface = predictor.surface
        bumps = surface.curves + surface.surfaces
        _require(
            sum(len(b.kernel.knots) for b in bumps) <= _MAX_KNOTS
            and all(b.heights.ndim == 1 for b in bumps)
        )
        vectors += [surface.slopes, surface.low, surface.high]
    _require(all(vector.shape == (width,) and np.isfinite(vector).all() for vector in vectors))
    _require(model.within_regions.weights.shape == model.in_new_region.weights.shape == (3,))
    predicted = predictor.predict(Rows(x, np.zeros((len(x), 3)), np.full(len(x), -1)))
    limits = [
        i.limits(predicted, np.ones(len(x))) for i in (model.within_regions, model.in_new_region)
    ]
    return predicted.shape == (len(x),) and bool(np.isfinite(limits).all())
