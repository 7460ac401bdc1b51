"""The .ccamodel file: a ZIP of versioned JSON and plain arrays. See docs/model-file.md."""

from __future__ import annotations

import io
import json
import math
import zipfile
from pathlib import Path

import numpy as np

from ..errors import MAX_MODEL_BYTES, InputError, check_limit
from ..feedback import Feedback
from ..i18n import tr
from ..models.bundle import Bundle
from .anonymous import anonymous
from .codec import decode, encode
from .soundness import is_sound, require
from .upgrade import VERSION, upgrade

FORMAT = "ccamodel"

_MANIFEST = "model.json"
_MAX_MANIFEST_BYTES = 20_000_000
_MAX_MEMBERS = 2000


def save(bundle: Bundle, path: Path, feedback: Feedback) -> None:
    """Write what may be shared of a freshly trained bundle."""
    arrays: dict[str, np.ndarray] = {}

    def store(array: np.ndarray) -> str:
        name = f"arrays/{len(arrays)}.npy"
        arrays[name] = array
        return name

    content = encode(anonymous(bundle), store)
    manifest = {"format": FORMAT, "version": VERSION, "content": content}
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
        require(is_sound(bundle))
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


def _read(archive: zipfile.ZipFile, name: str) -> Bundle:
    members = {member.filename: member for member in archive.infolist()}
    check_limit(
        sum(m.file_size for m in members.values()), MAX_MODEL_BYTES, name, tr("bytes when unpacked")
    )
    require(len(members) <= _MAX_MEMBERS and members[_MANIFEST].file_size <= _MAX_MANIFEST_BYTES)

    def unpack(entry: str) -> bytes:
        member = members.pop(entry)  # once each, or a small file could fill memory with copies
        require(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))
        with archive.open(member) as stream:
            return stream.read(member.file_size)

    manifest = json.loads(unpack(_MANIFEST))
    require(manifest["format"] == FORMAT and manifest["version"] >= 1)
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
    return upgrade(
        manifest["content"],
        manifest["version"],
        lambda content: decode(content, Bundle, lambda entry: _array(unpack(entry))),
    )


def _array(data: bytes) -> np.ndarray:
    """Unlike np.load, this never allocates what a header merely claims."""
    stream = io.BytesIO(data)
    require(np.lib.format.read_magic(stream) == (1, 0))
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    require(
        dtype.kind in "fib" and not fortran and len(shape) in (1, 2) and max(shape) <= len(data) * 8
    )
    return np.frombuffer(data, dtype, math.prod(shape), stream.tell()).reshape(shape)
