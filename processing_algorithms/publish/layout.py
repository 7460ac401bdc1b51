"""cca:layout"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputString,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterMultipleLayers,
    QgsProject,
)

from ...cca_qgis_plugin.core.errors import InputError
from ...cca_qgis_plugin.core.i18n import phrase, tr
from ..framework import parameters as p
from ..framework.base import Algorithm

if TYPE_CHECKING:
    from ..framework.run import Run

_MOST_LAYERS = 3


class Layout(Algorithm):
    ID, GROUP = "layout", "publish"
    TITLE = phrase("Page of maps")
    HELP = phrase(
        "Lays out one to three styled layers on an A4 page, with a legend, scale bars and a note "
        "of method and source.\n\n"
        "Regions that lie far apart get a frame each. The page is saved as PDF, PNG or SVG, and is "
        "added to the project under Project > Layouts, where you can edit it. Each run adds a new "
        "layout, and leaves earlier ones as they are.\n\n"
        "The page shows the colours and legend of each layer, without its labels. It hides "
        "nothing else: for the public, suppress small counts first."
    )

    def flags(self) -> Qgis.ProcessingAlgorithmFlags:
        """A layout belongs to the project's thread."""
        return super().flags() | Qgis.ProcessingAlgorithmFlag.NoThreading

    def definitions(self) -> list[p.Definition]:
        kind = Qgis.ProcessingSourceType.VectorAnyGeometry
        formats = "PDF (*.pdf);;PNG (*.png);;SVG (*.svg)"
        return [
            QgsProcessingParameterMultipleLayers("LAYERS", tr("Layers (one to three)"), kind),
            p.field("REGION", tr("Region field (recognised if unset)"), "LAYERS"),
            p.text("TITLE", tr("Title")),
            p.text("SOURCE", tr("Source of the data")),
            QgsProcessingParameterFileDestination("OUTPUT", tr("Page"), formats, optional=True),
            QgsProcessingOutputString("LAYOUT", tr("Name of the print layout")),
        ]

    def take_more(self, parameters: dict[str, Any], context: QgsProcessingContext) -> None:
        self._project = context.project() or QgsProject()
        given = parameters.get("LAYERS")
        self._layers = [
            (layer, not isinstance(value, QgsMapLayer))
            for value in (given if isinstance(given, list) else [given])
            for layer in self.parameterAsLayerList({"LAYERS": [value]}, "LAYERS", context)
        ]

    def execute(self, run: Run) -> None:
        from ...cca_qgis_plugin.core.registry.columns import region_field
        from ...cca_qgis_plugin.layers.attributes import attribute_table
        from ...cca_qgis_plugin.layers.layouts.content import for_project, frames_of
        from ...cca_qgis_plugin.layers.layouts.page import Page, export, make_layout
        from ...cca_qgis_plugin.layers.read.places import read_districts

        self._check(run)
        layers = [for_project(layer, self._project, by_path) for layer, by_path in self._layers]
        _say_what_is_not_shown(layers, run)
        districts = [read_districts(source, run.feedback) for source in run.inputs["LAYERS"]]
        region = run.text("REGION") or region_field(attribute_table(districts[0]), run.feedback)
        frames = frames_of(districts, region, self._project.transformContext())
        texts = (run.text(name).strip() for name in ("TITLE", "SOURCE"))
        self._page = Page(self._project, layers, frames, *texts)
        self._layout = layout = make_layout(self._page)
        run.write_file("OUTPUT", lambda path: export(layout, path))
        run.results["LAYOUT"] = layout.name()

    def postProcessAlgorithm(
        self, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        from ...cca_qgis_plugin.layers.layouts.page import add_to_project

        add_to_project(self._layout, self._page)
        del self._layout, self._page, self._layers, self._project
        return super().postProcessAlgorithm(context, feedback)

    def _check(self, run: Run) -> None:
        from ...cca_qgis_plugin.layers.layouts.page import FORMATS

        names = [source.name for source in run.inputs["LAYERS"]]
        if len(names) != len(self._layers) or not 0 < len(names) <= _MOST_LAYERS:
            raise InputError(
                tr(
                    "A page takes one to three layers, each chosen by itself, and was given: "
                    "{names}. Name a layer of a GeoPackage as in study.gpkg|layername=rates.",
                    names=", ".join(names),
                ),
                ["LAYERS"],
            )
        if run.outputs.wants("OUTPUT") and run.outputs.path("OUTPUT").suffix.lower() not in FORMATS:
            raise InputError(
                tr("A page is saved as .pdf, .png or .svg. Choose one of them."), ["OUTPUT"]
            )


def _say_what_is_not_shown(layers: list[QgsMapLayer], run: Run) -> None:
    from ...cca_qgis_plugin.layers.layouts.items import has_annotations

    for layer in layers:
        if layer.renderer().type() == "singleSymbol":
            run.feedback.warn(
                tr(
                    "'{layer}' has one colour for all districts. Style it in the project, or "
                    "choose an output of this plugin.",
                    layer=layer.name(),
                )
            )
        if has_annotations(layer):
            run.feedback.info(
                tr(
                    "The labels and diagrams of '{layer}' are left out, as they could give small "
                    "counts. To show them, untick 'Lock styles for layers' in the layout's maps.",
                    layer=layer.name(),
                )
            )
