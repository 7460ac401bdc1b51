"""Write one output layer, check that it arrived, and style it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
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
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ..core.errors import InputError
from ..core.feedback import Feedback
from ..core.i18n import tr
from .districts import Districts
from .fields import extend, make_field
from .styles import Style

_CHECKED_FORMATS = re.compile(r"\.(gpkg|shp|geojson|csv|fgb|xlsx)(\||$)", re.IGNORECASE)


@dataclass(frozen=True)
class NewLayer:
    fields: QgsFields
    rows: list[list[Any]]
    geometries: Sequence[QgsGeometry] = ()
    kind: Qgis.WkbType = Qgis.WkbType.NoGeometry
    crs: QgsCoordinateReferenceSystem = field(default_factory=QgsCoordinateReferenceSystem)
    replaced: Sequence[str] = ()

    @classmethod
    def of_table(
        cls, frame: pd.DataFrame, aliases: Mapping[str, str], text: bool = False
    ) -> NewLayer:
        names = [name for name in aliases if name in frame]
        fields, _ = extend(QgsFields(), (make_field(name, aliases[name], text) for name in names))
        return cls(fields, frame[names].to_numpy(object, na_value=None).tolist())

    @classmethod
    def of_districts(
        cls,
        districts: Districts,
        added: NewLayer,
        stale: Iterable[str],
        hidden: Mapping[str, np.ndarray],
    ) -> NewLayer:
        """Every district with its own fields, less the `hidden` cells, and then the added ones."""
        fields, kept = extend(districts.fields, added.fields, stale)
        own = [feature.attributes() for feature in districts.features]
        for name, rows in hidden.items():
            place = districts.fields.indexOf(name)
            for row in np.flatnonzero(rows):
                own[row][place] = None
        geometries, kind = [f.geometry() for f in districts.features], districts.source.wkbType()
        return cls(
            fields,
            [[cells[place] for place in kept] + more for cells, more in zip(own, added.rows)],
            geometries,
            QgsWkbTypes.multiType(kind) if any(g.isMultipart() for g in geometries) else kind,
            districts.source.sourceCrs(),
            [name for place, name in enumerate(districts.fields.names()) if place not in kept],
        )

    def features(self) -> Iterator[QgsFeature]:
        for number, row in enumerate(self.rows):
            feature = QgsFeature(self.fields)
            feature.setAttributes(row)
            if self.geometries:
                feature.setGeometry(self.geometries[number])
            yield feature

    def geopackage_options(self) -> list[str]:
        """A GeoPackage drops a row whose `fid` repeats, and sorts by it. If ours cannot serve,
        it stays an ordinary field and the key gets another name."""
        place = self.fields.lookupField("fid")
        fids = [row[place] for row in self.rows] if place >= 0 else []
        if all(isinstance(fid, int) and fid >= 0 for fid in fids) and (np.diff(fids) > 0).all():
            return []
        free = (
            f"fid_{n}"
            for n in range(1, len(self.fields) + 1)
            if self.fields.lookupField(f"fid_{n}") < 0
        )
        return [f"FID={next(free)}"]


def fill(sink: QgsFeatureSink, new: NewLayer, destination: str, feedback: Feedback) -> None:
    for count, feature in enumerate(new.features()):
        if count % 1000 == 0:
            feedback.check()
        if not sink.addFeature(feature, QgsFeatureSink.Flag.FastInsert):
            raise _write_error(destination, sink.lastError())
    sink.flushBuffer()


def finish(
    destination: str, new: NewLayer, style: Style | None, context: QgsProcessingContext
) -> None:
    """Check the closed file, since closing one reports no error, and give it aliases and style."""
    layer = context.getMapLayer(destination)
    if layer is None and _CHECKED_FORMATS.search(destination):
        options = QgsVectorLayer.LayerOptions(context.transformContext(), loadDefaultStyle=False)
        layer = QgsVectorLayer(destination, "", "ogr", options)
        layer.reload()  # drops connections that still read the file which this one replaced
        if new.rows and (not layer.isValid() or 0 <= layer.featureCount() < len(new.rows)):
            raise _write_error(destination, tr("rows are missing"))
    dress = _dressing(new.fields, style)
    if layer is not None:
        dress(layer)
        if style and layer.isSpatial():
            _store_style(layer)
    if context.willLoadLayerOnCompletion(destination):
        context.layerToLoadOnCompletionDetails(destination).setPostProcessor(_OnLoad(dress))


def _dressing(fields: QgsFields, style: Style | None) -> Style:
    """Memory layers and Shapefiles lose aliases, so they are set again with the style."""
    aliases = {each.name(): each.alias() for each in fields if each.alias()}

    def dress(layer: QgsVectorLayer) -> None:
        for place, name in enumerate(layer.fields().names()):
            if name in aliases and not layer.attributeAlias(place):
                layer.setFieldAlias(place, aliases[name])
        if style:
            style(layer)

    return dress


class _OnLoad(QgsProcessingLayerPostProcessorInterface):
    """Styles a layer that Processing loads, which ignores the style stored in the file."""

    waiting: set[_OnLoad] = set()  # QGIS calls back only while Python holds a reference

    def __init__(self, style: Style) -> None:
        super().__init__()
        self._style = style
        self.waiting.add(self)

    def postProcessLayer(
        self, layer: QgsVectorLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        self._style(layer)
        self.waiting.discard(self)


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
