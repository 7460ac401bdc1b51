"""One run of an algorithm: what it reads, and what it has made."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from qgis.core import QgsProcessingAlgorithm, QgsProcessingContext

from ...cca_qgis_plugin.core.feedback import Feedback
from ...cca_qgis_plugin.core.fields import Fields, in_scope, scope_in
from ...cca_qgis_plugin.core.i18n import tr
from ...cca_qgis_plugin.core.rates.series import Series, SeriesFields, read_series
from ...cca_qgis_plugin.core.tables.codes import AreaCodes
from ...cca_qgis_plugin.core.tables.table import Table
from ...cca_qgis_plugin.figures.maps import Map
from ...cca_qgis_plugin.layers.features import Features
from ...cca_qgis_plugin.layers.painted import painted
from ...cca_qgis_plugin.layers.read.districts import Districts
from ...cca_qgis_plugin.layers.schema import surviving
from ...cca_qgis_plugin.layers.styles import Style
from ...cca_qgis_plugin.layers.write.outputs import Outputs
from .values import Values


class Run(Values):
    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: Feedback,
        inputs: Mapping[str, Any],
        outputs: Outputs,
    ) -> None:
        super().__init__(algorithm, parameters, context)
        self.feedback, self.inputs, self.outputs = feedback, inputs, outputs
        self.results: dict[str, Any] = {}
        self.made: dict[str, Any] = {}  # by output, for a later step to read
        self._names: Mapping[str, str] | None = None
        self._needed: Collection[str] = ()
        self._layers: dict[str, tuple[Features, Style | None]] = {}

    def for_step(
        self,
        step: QgsProcessingAlgorithm,
        given: Mapping[str, Any],
        names: Mapping[str, str],
        needed: Collection[str],
        feedback: Feedback,
    ) -> Run:
        """A run of `step` with our parameters but for those `given`, which may be what another
        step made. Its outputs in `names` become ours, and those `needed` are for later steps."""
        shared = {k: v for k, v in self._parameters.items() if step.parameterDefinition(k)}
        inputs = {**self.inputs, **given}
        run = Run(step, shared | dict(given), self._context, feedback, inputs, self.outputs)
        run._names, run._needed = names, needed
        return run

    @property
    def is_step(self) -> bool:
        return self._names is not None

    def districts(self) -> Districts:
        source = self.inputs["INPUT"]
        return self.naming(
            source if isinstance(source, Districts) else Districts(source, self.feedback)
        )

    def naming(self, districts: Districts) -> Districts:
        """Have warnings name these districts."""
        self.feedback = replace(self.feedback, districts=districts.named)
        return districts

    def wants(self, name: str) -> bool:
        return name in self._needed or self.outputs.wants(self._output(name))

    def codes(self, districts: Districts, name: str = "") -> AreaCodes:
        name = name or self.text("AREA_FIELD")
        return AreaCodes(districts.table(name).column(name))

    def series(self, districts: Districts) -> Series:
        """The table that the parameters of `parameters.series` describe."""
        named = ("SERIES_AREA", "PERIOD_FIELD", "CASES_FIELD", "EXPECTED_FIELD")
        usual = SeriesFields("code", "period", "cases", "expected")
        fields = SeriesFields(*(self.text(name) or other for name, other in zip(named, usual)))
        source = self.inputs["SERIES"]
        if isinstance(source, pd.DataFrame):  # an earlier step of the study made it
            table = Table(tr("Rates by period"), source)
        else:
            table = source.read(fields, self.feedback, others=True)
        return read_series(table, fields, self.codes(districts), self.feedback)

    def write(
        self,
        name: str,
        districts: Districts,
        frame: pd.DataFrame,
        fields: Fields,
        style: Style | None = None,
    ) -> None:
        """The districts, with those of `fields` that the frame has."""
        self.feedback.check()
        self._say_what_goes(districts, fields)
        counts = self.text("FIELD") or self.text("CASES_FIELD") or "cases"
        if districts.has(counts):
            fields = in_scope(scope_in(districts.alias(counts)), fields)
        self.made[name] = districts.with_features(districts.features.plus(frame, fields))
        self.write_features(name, self.made[name].features, style)

    def write_table(self, name: str, frame: pd.DataFrame, fields: Fields) -> None:
        self.made[name] = frame
        if self.outputs.wants(self._output(name)):
            self.write_features(name, Features.of_table(frame, fields))

    def write_features(self, name: str, features: Features, style: Style | None = None) -> None:
        self._layers[name] = features, style
        self.outputs.add_layer(self._output(name), features, style)

    def has_written(self, name: str) -> bool:
        return name in self.made or name in self._layers

    def map_of(self, name: str) -> Map:
        """A styled output, for a report to draw."""
        return painted(*self._layers[name])

    def write_file(self, name: str, write: Callable[[Path], object]) -> None:
        self.outputs.add_file(self._output(name), write)

    def _output(self, name: str) -> str:
        return name if self._names is None else self._names.get(name, "")

    def _say_what_goes(self, districts: Districts, fields: Fields) -> None:
        kept, new = surviving(districts.fields, fields), {field.name.lower() for field in fields}
        gone = [name for place, name in enumerate(districts.fields.names()) if place not in kept]
        if replaced := [name for name in gone if name.lower() in new]:
            self.feedback.info(tr("Replaced fields: {names}.", names=", ".join(replaced)))
        if outdated := [name for name in gone if name.lower() not in new]:
            self.feedback.info(
                tr(
                    "Dropped fields, which came from the replaced ones: {names}.",
                    names=", ".join(outdated),
                )
            )
