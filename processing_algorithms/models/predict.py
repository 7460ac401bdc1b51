"""cca:predict"""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import (
    QgsProcessingOutputString,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFile,
)

from ...cca_qgis_plugin.core import fields
from ...cca_qgis_plugin.core.i18n import phrase, tr
from ...cca_qgis_plugin.core.learners.catalogue import CHOICES, MODELS
from ..framework import parameters as p
from ..framework.base import Algorithm

if TYPE_CHECKING:
    from ..framework.run import Run


class Predict(Algorithm):
    ID, GROUP = "predict", "models"
    TITLE = phrase("Predict from a model file")
    HELP = phrase(
        "Applies a trained model to districts, with 95% prediction intervals, on the class breaks "
        "of the training map. Predictors are found by name.\n\n"
        "A prediction is reliable if the district resembles the training data, and either lies in "
        "a region that the model has seen or comes from a model that carries over to new regions. "
        "The others are hatched, and the verdict says why.\n\n"
        "If no model is chosen, the best one is used. In a new region that may be another model, "
        "which did clearly better on regions left out. The intervals there come from the errors "
        "on those regions, and are usually wider.\n\n"
        "It needs none of the learning libraries."
    )
    FIELDS = {"OUTPUT": fields.APPLIED}

    def definitions(self) -> list[p.Definition]:
        return [
            p.districts(),
            QgsProcessingParameterFile(
                "MODEL_FILE", tr("Model file"), fileFilter=tr("Model files") + " (*.ccamodel)"
            ),
            QgsProcessingParameterEnum(
                "MODEL",
                tr("Model (the best if unset)"),
                [str(MODELS[key].label) for key in CHOICES],
                optional=True,
            ),
            p.polygons_out(tr("Predicted")),
            QgsProcessingOutputString("VERDICT", tr("How far the predictions can be trusted")),
        ]

    def execute(self, run: Run) -> None:
        from ...cca_qgis_plugin.core.models.prediction import NewDistricts, predict
        from ...cca_qgis_plugin.core.storage import model_file
        from ...cca_qgis_plugin.layers import styles

        bundle, districts = model_file.load(run.inputs["MODEL_FILE"]), run.districts()
        evaluation = bundle.evaluation
        region, size = evaluation.region_field, bundle.size_field
        name_field = districts.name_field()
        given = NewDistricts(
            districts.name,
            districts.names(name_field),
            districts.matrix(evaluation.predictors),
            districts.centres,
            districts.texts(region) if districts.has(region) else None,
            districts.numbers(size) if districts.has(size) else None,
        )
        chosen = CHOICES[run.choice("MODEL")] if run.given("MODEL") else None
        table, run.results["VERDICT"] = predict(bundle, chosen, given, run.feedback)
        style = styles.sequential("pred", evaluation.scale, name_field, styles.UNRELIABLE)
        new = fields.in_unit_of(evaluation.label(evaluation.target), fields.APPLIED)
        run.write("OUTPUT", districts, table, new, style)
