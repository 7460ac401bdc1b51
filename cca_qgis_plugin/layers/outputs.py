"""Write a run's outputs, so that it either leaves all of them or none that looks complete."""

from __future__ import annotations

import re
import uuid
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureSink,
    QgsFields,
    QgsFileUtils,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProviderRegistry,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ..core.errors import InputError
from ..core.feedback import Feedback
from ..core.i18n import tr
from .destinations import destination_of
from .districts import Districts
from .fields import extend, make_field
from .styles import Style

_BATCH = 1000


class _Styler(QgsProcessingLayerPostProcessorInterface):
    """Styles a layer that Processing loads, which ignores the style stored in the file."""

    # QGIS calls back only while Python holds a reference.
    waiting: set[_Styler] = set()

    def __init__(self, style: Style) -> None:
        super().__init__()
        self._style = style
        self.waiting.add(self)

    def postProcessLayer(
        self, layer: QgsVectorLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        self._style(layer)
        self.waiting.discard(self)


class Outputs:
    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: Feedback,
    ) -> None:
        self._algorithm, self._parameters = algorithm, parameters
        self._context, self._feedback = context, feedback
        self.results: dict[str, Any] = {}
        self._layers: list[tuple[str, str]] = []  # parameter and layer
        self._staged: dict[Path, Path] = {}

    def wanted(self, name: str) -> bool:
        return bool(self._parameters.get(name))

    def districts(
        self,
        name: str,
        districts: Districts,
        frame: pd.DataFrame,
        aliases: Mapping[str, str],
        style: Style | None = None,
        hidden: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        """Every district with its own fields, less the `hidden` cells, and then `frame`'s."""
        if not self.wanted(name):
            return
        new = [field for field in aliases if field in frame]
        fields, kept = extend(
            districts.fields, (make_field(field, aliases[field]) for field in new)
        )
        replaced = [
            field for place, field in enumerate(districts.fields.names()) if place not in kept
        ]
        if replaced:
            self._feedback.info(tr("Replaced fields: {names}.", names=", ".join(replaced)))
        own = [feature.attributes() for feature in districts.features]
        for field, rows in (hidden or {}).items():
            place = districts.fields.indexOf(field)
            for row in np.flatnonzero(rows):
                own[row][place] = None
        kind = districts.source.wkbType()
        if any(feature.geometry().isMultipart() for feature in districts.features):
            kind = QgsWkbTypes.multiType(kind)

        def features() -> Iterable[QgsFeature]:
            for source, attributes, values in zip(districts.features, own, _rows(frame[new])):
                feature = _feature(fields, [attributes[place] for place in kept] + values)
                feature.setGeometry(source.geometry())
                yield feature

        self._write(
            name,
            fields,
            features(),
            kind,
            districts.source.sourceCrs(),
            _has_usable_fid(districts),
            style,
        )

    def table(
        self, name: str, frame: pd.DataFrame, aliases: Mapping[str, str], text: bool = False
    ) -> None:
        if not self.wanted(name):
            return
        columns = [field for field in aliases if field in frame]
        fields, _ = extend(
            QgsFields(), (make_field(field, aliases[field], text) for field in columns)
        )
        features = (_feature(fields, values) for values in _rows(frame[columns]))
        self._write(
            name,
            fields,
            features,
            Qgis.WkbType.NoGeometry,
            QgsCoordinateReferenceSystem(),
            False,
            None,
        )

    def file(self, name: str, write: Callable[[Path], object]) -> None:
        """Write beside the destination; `commit` then replaces any earlier file in one step."""
        if not self.wanted(name):
            return
        path = Path(self._algorithm.parameterAsFileOutput(self._parameters, name, self._context))
        if path.exists() and not path.is_file():
            raise InputError(tr("'{path}' is not a file. Choose a file name.", path=path))
        path.parent.mkdir(parents=True, exist_ok=True)
        self._staged[path] = path.with_name(f".{uuid.uuid4().hex}.part")
        write(self._staged[path])
        self.results[name] = str(path)

    def commit(self) -> None:
        self._feedback.check()
        for path, staged in self._staged.items():
            staged.replace(path)

    def discard(self) -> None:
        for staged in self._staged.values():
            staged.unlink(missing_ok=True)
        loading = self._context.layersToLoadOnCompletion()
        for name, layer in self._layers:
            loading.pop(layer, None)
            self._context.temporaryLayerStore().removeMapLayer(layer)
            path, table = destination_of(self._parameters[name], self._context)
            path = path or Path(layer.split("|")[0])
            if table and path.suffix.lower() == ".gpkg":
                database = (
                    QgsProviderRegistry.instance()
                    .providerMetadata("ogr")
                    .createConnection(str(path), {})
                )
                if database.tableExists("", table):
                    database.dropVectorTable("", table)
            elif not table and path.is_file():
                for file in (*QgsFileUtils.sidecarFilesForPath(str(path)), path):
                    Path(file).unlink(missing_ok=True)
        self._context.setLayersToLoadOnCompletion(loading)

    def _write(
        self,
        name: str,
        fields: QgsFields,
        features: Iterable[QgsFeature],
        kind: Qgis.WkbType,
        crs: QgsCoordinateReferenceSystem,
        keep_fid: bool,
        style: Style | None,
    ) -> None:
        flags = (
            QgsFeatureSink.SinkFlags() if keep_fid else QgsFeatureSink.SinkFlag.RegeneratePrimaryKey
        )
        # QGIS would warn twice for each field that some formats cannot store its alias.
        listener = self._context.feedback()
        self._context.setFeedback(None)
        try:
            sink, layer = self._algorithm.parameterAsSink(self._parameters, name, self._context, fields, kind, crs, flags)
        finally:
            self._context.setFeedback(listener)
        if sink is None:
            raise QgsProcessingException(self._algorithm.invalidSinkError(self._parameters, name))
        self._layers.append((name, layer))
        count = 0
        try:
            for count, feature in enumerate(features, 1):
                if not sink.addFeature(feature, QgsFeatureSink.Flag.FastInsert):
                    raise _write_error(layer, sink.lastError())
                if count % _BATCH == 0:
                    self._feedback.check()
            sink.flushBuffer()
        finally:
            del sink  # closes the file
        self._finish(layer, count, style and _with_aliases(style, fields))
        self.results[name] = layer

    def _finish(self, destination: str, count: int, style: Style | None) -> None:
        """Check that the rows arrived, since closing a file reports no error, and style them."""
        layer = self._context.getMapLayer(destination)
        suffix = re.search(r"\.(gpkg|shp|geojson|csv|fgb|xlsx)(\||$)", destination, re.IGNORECASE)
        if layer is None and suffix:
            options = QgsVectorLayer.LayerOptions(
                self._context.transformContext(), loadDefaultStyle=False
            )
            layer = QgsVectorLayer(destination, "", "ogr", options)
            if count and (not layer.isValid() or 0 <= layer.featureCount() < count):
                raise _write_error(destination, tr("rows are missing"))
        if style is None:
            return
        if layer is not None and layer.isSpatial():
            style(layer)
            _store_style(layer)
        if self._context.willLoadLayerOnCompletion(destination):
            self._context.layerToLoadOnCompletionDetails(destination).setPostProcessor(
                _Styler(style)
            )


def _with_aliases(style: Style, fields: QgsFields) -> Style:
    """A style carries aliases for the formats that cannot."""
    aliases = {field.name(): field.alias() for field in fields if field.alias()}

    def apply(layer: QgsVectorLayer) -> None:
        for place, name in enumerate(layer.fields().names()):
            if name in aliases and not layer.attributeAlias(place):
                layer.setFieldAlias(place, aliases[name])
        style(layer)

    return apply


def _store_style(layer: QgsVectorLayer) -> None:
    if layer.storageType() == "GPKG":
        save = getattr(layer, "saveStyleToDatabaseV2", layer.saveStyleToDatabase)  # QGIS 3.44 on
        save("CCA Incidence", "", True, "")
    elif layer.providerType() == "ogr":
        layer.saveNamedStyle(str(Path(layer.source().split("|")[0]).with_suffix(".qml")))


def _write_error(layer: str, reason: str) -> InputError:
    return InputError(
        tr(
            "'{layer}' could not be written ({reason}). Check the disk space, or choose another "
            "file or format.",
            layer=layer,
            reason=reason,
        )
    )


def _rows(frame: pd.DataFrame) -> list[list[Any]]:
    return frame.to_numpy(object, na_value=None).tolist()


def _feature(fields: QgsFields, values: list[Any]) -> QgsFeature:
    feature = QgsFeature(fields)
    feature.setAttributes(values)
    return feature


def _has_usable_fid(districts: Districts) -> bool:
    """A GeoPackage drops a row whose `fid` repeats, and returns rows in the order of it."""
    place = districts.fields.lookupField("fid")
    fids = [feature.attribute(place) for feature in districts.features] if place >= 0 else [None]
    return all(isinstance(fid, int) and fid >= 0 for fid in fids) and bool(
        (np.diff(fids) > 0).all()
    )
