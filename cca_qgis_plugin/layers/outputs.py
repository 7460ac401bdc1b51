"""Write a run's outputs, so that it either leaves all of them or none that looks complete."""

from __future__ import annotations

import contextlib
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from qgis.core import (
    Qgis,
    QgsFeatureSink,
    QgsFileUtils,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProviderConnectionException,
    QgsProviderRegistry,
)
from qgis.PyQt import sip

from ..core.errors import InputError
from ..core.feedback import Feedback
from ..core.i18n import tr
from .destinations import destination_of
from .districts import Districts
from .sinks import NewLayer, fill, finish
from .styles import Style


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
        optional = (
            self._algorithm.parameterDefinition(name).flags()
            & Qgis.ProcessingParameterFlag.Optional
        )
        return not optional or bool(self._parameters.get(name))

    def districts(
        self,
        name: str,
        districts: Districts,
        frame: pd.DataFrame,
        aliases: Mapping[str, str],
        style: Style | None = None,
        hidden: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        if self.wanted(name):
            added = NewLayer.of_table(frame, aliases)
            self._write(name, NewLayer.of_districts(districts, added, aliases, hidden or {}), style)

    def table(
        self, name: str, frame: pd.DataFrame, aliases: Mapping[str, str], text: bool = False
    ) -> None:
        if self.wanted(name):
            self._write(name, NewLayer.of_table(frame, aliases, text), None)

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
            table = destination_of(self._parameters.get(name), self._context).table
            _delete(Path(layer.split("|")[0]), table)
        self._context.setLayersToLoadOnCompletion(loading)

    def _write(self, name: str, new: NewLayer, style: Style | None) -> None:
        self._feedback.progress(0.95)
        if new.replaced:
            self._feedback.info(tr("Replaced fields: {names}.", names=", ".join(new.replaced)))
        sink, destination = self._open(name, new)
        self._layers.append((name, destination))
        try:
            fill(sink, new, destination, self._feedback)
        finally:
            sip.delete(sink)  # closes the file, even while a traceback refers to the sink
        finish(destination, new, style, self._context)
        self.results[name] = destination

    def _open(self, name: str, new: NewLayer) -> tuple[QgsFeatureSink, str]:
        extension = self._algorithm.parameterDefinition(name).defaultFileExtension()
        path = destination_of(self._parameters.get(name), self._context, extension).path
        options = new.geopackage_options() if path and path.suffix.lower() == ".gpkg" else []
        # QGIS would warn twice for each field that some formats cannot store its alias.
        listener = self._context.feedback()
        self._context.setFeedback(None)
        try:
            sink, destination = self._algorithm.parameterAsSink(
                {name: self._parameters.get(name) or "TEMPORARY_OUTPUT"},
                name,
                self._context,
                new.fields,
                new.kind,
                new.crs,
                layerOptions=options,
            )
        finally:
            self._context.setFeedback(listener)
        if sink is None:
            raise InputError(self._algorithm.invalidSinkError(self._parameters, name))
        return sink, destination


def _delete(path: Path, table: str) -> None:
    """A file that this run wrote or, in a GeoPackage that holds more, its one table."""
    if not path.is_file():
        return
    if table:
        ogr = QgsProviderRegistry.instance().providerMetadata("ogr")
        with contextlib.suppress(QgsProviderConnectionException):  # it may never have been made
            ogr.createConnection(str(path), {}).dropVectorTable("", table)
        return
    style = [] if path.suffix.lower() == ".gpkg" else [path.with_suffix(".qml")]
    for file in (*QgsFileUtils.sidecarFilesForPath(str(path)), *style, path):
        Path(file).unlink(missing_ok=True)
