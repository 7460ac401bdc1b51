"""cca:predict"""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import (
    QgsProcessingParameterEnum,
    QgsProcessingParameterFile,
)

from ..cca_qgis_plugin.core import fields
from ..cca_qgis_plugin.core.errors import InputError
from ..cca_qgis_plugin.core.i18n import phrase, tr
from ..cca_qgis_plugin.core.models.catalogue import CHOICES, MODELS
from . import parameters as p
from .base import Algorithm

if TYPE_CHECKING:
    import numpy as np

    from ..cca_qgis_plugin.core.models.bundle import Bundle
    from ..cca_qgis_plugin.layers.read.districts import Districts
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
                [MODELS[key].label for key in CHOICES],
                optional=True,
            ),
            p.polygons_out(tr("Predicted")),
        ]

    def execute(self, run: Run) -> None:
        from ..cca_qgis_plugin.core.models import model_file
        from ..cca_qgis_plugin.core.models.data import Rows, places_of
        from ..cca_qgis_plugin.layers import styles

        bundle = model_file.load(run.inputs["MODEL_FILE"])
        evaluation, districts = bundle.evaluation, run.districts()
        key = _model(run, bundle)
        rows = Rows(
            districts.matrix(evaluation.predictors),
            places_of(districts.centres),
            _regions(run, bundle, districts),
        )
        has_size = districts.has(bundle.size_field)
        if bundle.size_field and not has_size:
            run.feedback.warn(
                tr(
                    "There is no field '{field}', so the intervals are those of a district of "
                    "typical size.",
                    field=bundle.size_field,
                )
            )
        size = districts.numbers(bundle.size_field if has_size else "")
        table = bundle.predict(key, rows, size, run.feedback.part(0.1, 0.9))
        if absent := table["pred"].isna().sum():
            run.feedback.warn(
                tr("Districts that are NULL because they lack a predictor: {count}.", count=absent)
            )
        if unlike := (table["applicable"] == 0).sum():
            run.feedback.warn(
                tr("Districts that are unlike the training data: {count}.", count=unlike)
            )
        style = styles.sequential(
            "pred", table["pred"].to_numpy(), districts.name_field(), styles.NOT_APPLICABLE
        )
        run.write(
            "OUTPUT",
            districts,
            table,
            fields.in_unit_of(evaluation.label(evaluation.target), fields.APPLIED),
            style,
        )


def _model(run: Run, bundle: Bundle) -> str:
    evaluation = bundle.evaluation
    key = CHOICES[run.choice("MODEL")] if run.given("MODEL") else evaluation.best
    if key not in bundle.models:
        raise InputError(
            tr(
                "The model file does not hold '{model}'. Choose one of: {models}.",
                model=MODELS[key].label,
                models=", ".join(MODELS[other].label for other in evaluation.learners),
            )
        )
    run.feedback.info(
        tr(
            "Predicting '{target}' with: {model}.",
            target=evaluation.target,
            model=MODELS[key].label,
        )
    )
    return key


def _regions(run: Run, bundle: Bundle, districts: Districts) -> np.ndarray:
    import numpy as np

    numbers = np.full(len(districts), -1)
    if districts.has(bundle.region_field):
        numbers = bundle.region_numbers(districts.texts(bundle.region_field))
    if bundle.regions and (numbers < 0).any():
        run.feedback.warn(
            tr(
                "Districts whose '{field}' is missing or new to the model, treated as a new "
                "region: {count}.",
                field=bundle.region_field,
                count=(numbers < 0).sum(),
            )
        )
    return numbers
