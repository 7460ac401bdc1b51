"""cca:predict"""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import (
    QgsProcessingParameterEnum,
    QgsProcessingParameterFile,
)

from ..cca_qgis_plugin.core import fields
from ..cca_qgis_plugin.core.i18n import phrase, tr
from ..cca_qgis_plugin.core.learners.catalogue import CHOICES, MODELS
from . import parameters as p
from .base import Algorithm

if TYPE_CHECKING:
    from .run import Run


class Predict(Algorithm):
    ID, GROUP = "predict", "models"
    TITLE = phrase("Predict from a model file")
    HELP = phrase(
        "Applies a trained model to districts, with 95% prediction intervals.\n\n"
        "Predictors are found by name. Districts that are unlike the training data are marked and "
        "hatched: the model's scores say nothing about them. In a region that the model has not "
        "seen, the intervals come from its errors on regions left out, and are usually wider.\n\n"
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
        ]

    def execute(self, run: Run) -> None:
        from ..cca_qgis_plugin.core.evaluation.prediction import predict
        from ..cca_qgis_plugin.core.storage import model_file
        from ..cca_qgis_plugin.layers import styles

        bundle, districts = model_file.load(run.inputs["MODEL_FILE"]), run.districts()
        evaluation = bundle.evaluation
        table = predict(
            bundle,
            CHOICES[run.choice("MODEL")] if run.given("MODEL") else evaluation.best,
            districts.matrix(evaluation.predictors),
            districts.centres,
            districts.texts(bundle.region_field) if districts.has(bundle.region_field) else None,
            districts.numbers(bundle.size_field) if districts.has(bundle.size_field) else None,
            run.feedback,
        )
        style = styles.sequential(
            "pred", table["pred"].to_numpy(), districts.name_field(), styles.NOT_APPLICABLE
        )
        new = fields.in_unit_of(evaluation.label(evaluation.target), fields.APPLIED)
        run.write("OUTPUT", districts, table, new, style)
