"""Layers to data frames and back, for tests and benchmarks. It shares no code with the plugin."""

import numpy as np
import pandas as pd
import shapely
from qgis.core import NULL, QgsFeature, QgsField, QgsGeometry, QgsProcessingFeedback, QgsVectorLayer
from qgis.PyQt.QtCore import QMetaType


class Log(QgsProcessingFeedback):
    """Keeps what an algorithm said."""

    def __init__(self):
        super().__init__(False)

    def __contains__(self, text):
        return text in self.textLog()


def run(algorithm, log=None, **parameters):
    """Run a cca algorithm, with its main output in memory unless one is given."""
    import processing

    main = {"train": "PREDICTIONS", "study": "predictions"}.get(algorithm, "OUTPUT")
    return processing.run(
        f"cca:{algorithm}", {main: "memory:", **parameters}, feedback=log or Log()
    )


def as_layer(layer):
    return layer if isinstance(layer, QgsVectorLayer) else QgsVectorLayer(str(layer), "layer")


def to_frame(layer, geometry=False):
    layer = as_layer(layer)
    assert layer.isValid()
    features = list(layer.getFeatures())
    rows = [[None if value == NULL else value for value in f.attributes()] for f in features]
    frame = pd.DataFrame(rows, columns=layer.fields().names())
    for field in layer.fields():
        if field.isNumeric():
            frame[field.name()] = frame[field.name()].astype(float)
    if geometry:
        frame["geometry"] = shapely.from_wkb(
            [bytes(f.geometry().asWkb()) or None for f in features]
        )
    return frame


def to_layer(frame, geometries=None, crs="EPSG:4326", kind="MultiPolygon", name="layer"):
    """A memory layer. Geometries are shapely's or WKT."""
    frame = pd.DataFrame(frame)
    layer = QgsVectorLayer("None" if geometries is None else f"{kind}?crs={crs}", name, "memory")
    kinds = {"f": QMetaType.Type.Double, "i": QMetaType.Type.LongLong}
    provider = layer.dataProvider()
    provider.addAttributes(
        [QgsField(n, kinds.get(c.dtype.kind, QMetaType.Type.QString)) for n, c in frame.items()]
    )
    layer.updateFields()
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    features = [QgsFeature(layer.fields()) for _ in (rows if geometries is None else geometries)]
    for feature, row in zip(features, rows):
        feature.setAttributes(row)
    for feature, shape in zip(features, [] if geometries is None else geometries):
        if shape is not None:
            feature.setGeometry(
                QgsGeometry.fromWkt(shape if isinstance(shape, str) else shapely.to_wkt(shape, -1))
            )
    assert provider.addFeatures(features)[0]
    return layer


def squares(count, columns=10, side=0.1):
    """A block of touching squares in Thailand."""
    row, column = np.divmod(np.arange(count), columns)
    return shapely.box(
        100 + column * side, 15 + row * side, 100 + (column + 1) * side, 15 + (row + 1) * side
    )
