"""cca:train"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import (
    Qgis,
    QgsProcessingOutputNumber,
    QgsProcessingOutputString,
    QgsProcessingParameterEnum,
)

from ...cca_qgis_plugin.core import fields
from ...cca_qgis_plugin.core.i18n import phrase, tr
from ...cca_qgis_plugin.core.learners.catalogue import CHOICES, MODELS, SETTINGS, Options
from ...cca_qgis_plugin.events import events
from ...cca_qgis_plugin.resources import plugin_version
from ..framework import parameters as p
from ..framework.base import Algorithm

if TYPE_CHECKING:
    from ...cca_qgis_plugin.core.evaluation.training_set import TrainingSet
    from ...cca_qgis_plugin.core.models.training import Trained
    from ...cca_qgis_plugin.layers.read.districts import Districts
    from ..framework.run import Run


STUDY_PREDICTORS = ["elev_mean", "water_km", "rain_mm", "temp_c", "pop_dens"]


class Train(Algorithm):
    ID, GROUP = "train", "models"
    TITLE = phrase("Train and compare models")
    HELP = phrase(
        "Predicts a rate from district predictors with several models, and says how far the best "
        "one can be trusted.\n\n"
        "Every model is scored on the study's split, by k-fold, on spatial blocks and on each "
        "region left out, beside a baseline that knows only each region's mean. The layers show "
        "k-fold predictions, so no district is predicted by a model that saw it.\n\n"
        "With the cases and expected fields, the spatial count model runs too: it weighs a rate "
        "by the cases behind it. With the standard error field, the report gives the highest R² "
        "that any model could reach. A model whose library is missing is left out.\n\n"
        "Districts without a target are predicted too, and hatched where the model is not to be "
        "trusted. The model file holds no district's name or observed rate."
    )
    FIELDS = {
        "PREDICTIONS": fields.PREDICTIONS,
        "OBSERVED": (fields.OBSERVED,),
        "RESIDUALS": fields.RESIDUALS,
        "METRICS": fields.METRICS,
        "IMPORTANCE": fields.IMPORTANCE,
    }
    CHOICES = {"cases": "CASES_FIELD", "expected": "EXPECTED_FIELD", "predictors": "PREDICTORS"}

    def definitions(self) -> list[p.Definition]:
        labels, every = [str(MODELS[key].label) for key in CHOICES], list(range(len(CHOICES)))
        return [
            p.districts(),
            p.field("TARGET", tr("Target"), optional=False, suggest="asr"),
            p.field(
                "PREDICTORS", tr("Predictors"), optional=False, many=True, suggest=STUDY_PREDICTORS
            ),
            p.region(),
            QgsProcessingParameterEnum("MODELS", tr("Models"), labels, True, every, optional=True),
            p.field("CASES_FIELD", tr("Cases field"), suggest="cases"),
            p.field("EXPECTED_FIELD", tr("Expected cases field"), suggest="expected"),
            p.field("SE_FIELD", tr("Standard error of the target"), suggest="asr_se"),
            *p.advanced(
                p.field("NAME_FIELD", tr("District name field")),
                p.field(
                    "SIZE_FIELD", tr("Population field, to widen the intervals of small districts")
                ),
                p.number("TEST_SHARE", tr("Share of districts in the test split"), 0.3, 0.05, 0.9),
                p.number("FOLDS", tr("Folds"), 5, 2, 50),
                p.choice("TRANSFORM", tr("Transform"), [tr("Log where skewed"), tr("None")]),
                p.number("TUNE", tr("Settings to try for each model (0 for no search)"), 0, 0, 100),
                p.seed(),
                p.text("NOTES", tr("How the target was made, for the report")),
                *(
                    p.number(s.name, f"{model.label}: {s.label}", s.default, s.low, s.high)
                    for model in MODELS.values()
                    for s in model.settings
                ),
            ),
            p.polygons_out(tr("Predicted"), "PREDICTIONS"),
            p.polygons_out(tr("Observed"), "OBSERVED", optional=True),
            p.polygons_out(tr("Residuals"), "RESIDUALS", optional=True),
            p.table_out("METRICS", tr("Scores")),
            p.table_out("IMPORTANCE", tr("Importance")),
            p.file_out("MODEL_FILE", tr("Model file"), tr("Model files"), "ccamodel"),
            p.file_out("REPORT", tr("Report"), tr("HTML files"), "html"),
            QgsProcessingOutputString("BEST_MODEL", tr("Key of the best model")),
            QgsProcessingOutputNumber("RMSE", tr("Its k-fold RMSE")),
            QgsProcessingOutputNumber("R2", tr("Its k-fold R²")),
        ]

    def execute(self, run: Run) -> None:
        from ...cca_qgis_plugin.core.evaluation.training_set import models_to_run
        from ...cca_qgis_plugin.core.evaluation.verdict import findings
        from ...cca_qgis_plugin.core.models.training import train
        from ...cca_qgis_plugin.core.storage import model_file
        from ...cca_qgis_plugin.report.page import ModelsPart

        chosen = [CHOICES[number] for number in run.choices("MODELS")]
        has_counts = bool(run.text("CASES_FIELD") and run.text("EXPECTED_FIELD"))
        keys, districts = models_to_run(chosen, has_counts, run.feedback), run.districts()
        name_field = run.text("NAME_FIELD") or districts.name_field()
        given = _training_set(run, districts, name_field)
        versions = {"CCA Incidence": plugin_version(), "QGIS": Qgis.version().split("-")[0]}
        trained = train(given, keys, _options(run), versions, run.feedback.part(0, 0.92))
        evaluation = trained.bundle.evaluation
        for finding in findings(evaluation):
            run.feedback.info(str(finding))

        run.write_table("IMPORTANCE", evaluation.importance, fields.IMPORTANCE)
        run.write_table("METRICS", evaluation.metrics, fields.METRICS)
        _write_layers(run, districts, given, trained, name_field)
        run.write_file(
            "MODEL_FILE", lambda path: model_file.save(trained.bundle, path, run.feedback)
        )
        run.made["MODELLED"] = ModelsPart(evaluation, given)
        run.write_file("REPORT", lambda path: _report(run, path))
        best = evaluation.scores("kfold").loc[evaluation.best]
        run.results |= {
            "BEST_MODEL": evaluation.best,
            "RMSE": float(best["rmse"]),
            "R2": float(best["r2"]),
        }
        events.evaluated.emit(evaluation)


def _options(run: Run) -> Options:
    settings = {setting.name: run.number(setting.name) for setting in SETTINGS}
    log_skewed = run.choice("TRANSFORM") == 0
    return Options(
        run.number("TEST_SHARE"),
        run.whole("FOLDS"),
        log_skewed,
        run.whole("SEED"),
        settings,
        run.whole("TUNE"),
    )


def _training_set(run: Run, districts: Districts, name_field: str) -> TrainingSet:
    from ...cca_qgis_plugin.core.evaluation.training_set import TrainingSet, size_field_among
    from ...cca_qgis_plugin.layers.read.training_rows import read_training_rows

    target, predictors, region = run.text("TARGET"), run.names("PREDICTORS"), run.text("REGION")
    cases, expected = run.text("CASES_FIELD"), run.text("EXPECTED_FIELD")
    rows, regions = read_training_rows(districts, target, predictors, region, cases, expected)
    size_field = run.text("SIZE_FIELD") or size_field_among(districts.fields.names(), expected)
    return TrainingSet(
        layer=districts.name,
        target=target,
        predictors=predictors,
        labels={name: districts.alias(name) for name in [target, *predictors]},
        region_field=region,
        regions=regions,
        size_field=size_field,
        districts=rows,
        names=districts.names(name_field),
        polygons=districts.polygons,
        centres=districts.centres,
        size=districts.numbers(size_field),
        standard_error=districts.numbers(run.text("SE_FIELD")),
        notes=run.text("NOTES"),
    )


def _write_layers(
    run: Run, districts: Districts, given: TrainingSet, trained: Trained, name_field: str
) -> None:
    from ...cca_qgis_plugin.core.models.outputs import prediction_fields, residual_fields
    from ...cca_qgis_plugin.layers import styles

    predictions = prediction_fields(given, trained, run.feedback.part(0.92, 0.92))
    residuals, scale = residual_fields(predictions), trained.bundle.evaluation.scale
    layers = {
        "PREDICTIONS": (
            predictions,
            styles.sequential("pred", scale, name_field, styles.UNRELIABLE),
        ),
        "OBSERVED": (
            predictions,
            styles.sequential("observed", scale, name_field, styles.UNSTABLE),
        ),
        "RESIDUALS": (residuals, styles.diverging("res", residuals["res"].to_numpy(), name_field)),
    }
    for name, (table, style) in reversed(layers.items()):
        aliases = fields.in_unit_of(given.labels[given.target], Train.FIELDS[name])
        run.write(name, districts, table, aliases, style)


def _report(run: Run, path: Path) -> None:
    from ...cca_qgis_plugin.report.page import write_report

    maps = {name.lower(): run.map_of(name) for name in ("OBSERVED", "PREDICTIONS", "RESIDUALS")}
    write_report(path, maps, modelled=run.made["MODELLED"])
