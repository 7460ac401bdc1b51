"""A run's outputs, which arrive together or not at all."""

from __future__ import annotations

import itertools
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, cast

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingUtils,
    QgsVectorLayer,
)

from ...core.errors import InputError
from ...core.feedback import Feedback
from ...core.i18n import tr
from ..features import Features
from ..locations import Location
from ..styles import Style, dressing
from .destinations import Destination
from .layer_files import fill, write_layer
from .staging import Staging


class Outputs:
    """Nothing is written before `commit`. An output that is not wanted is passed over."""

    def __init__(
        self, algorithm: QgsProcessingAlgorithm, destinations: dict[str, Destination]
    ) -> None:
        self._algorithm, self._destinations = algorithm, destinations
        self._layers: dict[str, tuple[Features, Style]] = {}
        self._styled: set[str] = set()
        self._files: dict[str, Callable[[Path], object]] = {}
        self.results: dict[str, str] = {}

    def wants(self, name: str) -> bool:
        return name in self._destinations

    def path(self, name: str) -> Path:
        """Where a wanted file or folder will be."""
        return cast(Location, self._destinations[name].location).path

    def add_layer(self, name: str, features: Features, style: Style | None = None) -> None:
        if self.wants(name):
            self._layers[name] = features, dressing(features.fields, style)
            self._styled |= {name} if style else set()

    def add_file(self, name: str, write: Callable[[Path], object]) -> None:
        """`write` is given the path of a file or, for a folder's parameter, of an empty folder."""
        if self.wants(name):
            self._files[name] = write

    def commit(self, context: QgsProcessingContext, feedback: Feedback) -> None:
        with closing(Staging()) as staging:
            for name in feedback.each([*self._layers, *self._files]):
                if location := self._destinations[name].location:
                    with _explained(location.path):
                        self.results[name] = self._stage(name, location, staging, feedback)
            for name in self._layers:
                if name not in self.results:
                    with _explained(name):
                        self.results[name] = self._sink(name, context, feedback)
            feedback.check()
            with _explained(", ".join(self.results.values())):
                staging.commit()

    def _stage(self, name: str, at: Location, staging: Staging, feedback: Feedback) -> str:
        if name in self._layers:
            features, dress = self._layers[name]
            style = dress if name in self._styled else None
            return write_layer(features, style, at, staging, feedback)
        is_folder = self._destinations[name].parameter.type() == "folderDestination"
        self._files[name](staging.folder(at.path) if is_folder else staging.file(at.path))
        return str(at.path)

    def _sink(self, name: str, context: QgsProcessingContext, feedback: Feedback) -> str:
        features, dress = self._layers[name]
        parameters = {name: self._destinations[name].value}
        # QGIS would warn twice for each field that some formats cannot store its alias.
        listener = context.feedback()
        context.setFeedback(None)
        try:
            sink, source = self._algorithm.parameterAsSink(
                parameters, name, context, features.fields, features.kind, features.crs
            )
        finally:
            context.setFeedback(listener)
        if sink is None:
            raise InputError(self._algorithm.invalidSinkError(parameters, name))
        fill(sink, features, feedback)
        if layer := context.temporaryLayerStore().mapLayer(source):
            layer.setCrs(QgsCoordinateReferenceSystem())  # or it keeps an equal one of this thread
            layer.setCrs(features.crs)
            dress(layer)
        return source

    def show(self, context: QgsProcessingContext, group: str, shown: str) -> None:
        """Refresh the open layers that were replaced, and have Processing load the others.

        Call it on the project's thread. The first layer that was added ends up at the bottom.
        """
        for order, (name, (_, dress)) in enumerate(self._layers.items()):
            destination = self._destinations[name]
            replaced = [layer for layer in map(context.getMapLayer, destination.shown_by) if layer]
            for layer in replaced:
                _refresh(layer, dress)
            project = getattr(destination.value, "destinationProject", None)
            if project is not None and not any(layer.project() for layer in replaced):
                hint, grouped = QgsProcessingUtils.LayerHint.Vector, shown not in ("", name)
                details = QgsProcessingContext.LayerDetails(
                    _title(destination), project, name, hint
                )
                details.groupName, details.layerSortKey = (
                    group * grouped,
                    order + 100 * (name == shown),
                )
                details.forceName = True
                details.setPostProcessor(_OnLoad(dress, ticked=not grouped))
                context.addLayerToLoadOnCompletion(self.results[name], details)


def _title(destination: Destination) -> str:
    """With the name of its file, which tells the rows of a batch apart."""
    title, at = destination.parameter.description(), destination.location
    return destination.value.destinationName or (f"{title} – {at.path.stem}" if at else title)


@contextmanager
def _explained(place: object) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            tr(
                "'{place}' could not be written ({reason}), and every earlier file is kept. Check "
                "the disk space, or choose another file or format.",
                place=place,
                reason=error,
            )
        ) from error


def _refresh(layer: QgsVectorLayer, dress: Style) -> None:
    layer.reload()
    layer.updateFields()
    layer.updateExtents()
    layer.removeSelection()
    dress(layer)


class _OnLoad(QgsProcessingLayerPostProcessorInterface):
    """Styles a layer that Processing loads, which ignores the style stored in the file."""

    waiting: set[_OnLoad] = set()  # QGIS calls back only while Python holds a reference

    def __init__(self, style: Style, ticked: bool) -> None:
        super().__init__()
        self._style, self._ticked = style, ticked
        self.waiting.add(self)

    def postProcessLayer(
        self, layer: Any, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        self._style(layer)
        self.waiting.discard(self)
        node = layer.project().layerTreeRoot().findLayer(layer) if layer.project() else None
        if node:
            node.setItemVisibilityChecked(self._ticked)
            node.setExpanded(self._ticked)
            if not self._ticked:
                node.parent().setExpanded(False)
            others = [each.name() for each in node.parent().findLayers() if each is not node]
            names = (f"{layer.name()} ({number})" for number in itertools.count(2))
            layer.setName(
                next(n for n in itertools.chain([layer.name()], names) if n not in others)
            )
