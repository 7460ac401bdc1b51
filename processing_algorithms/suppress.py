"""cca:suppress"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..cca_qgis_plugin.core.i18n import phrase, tr
from . import parameters as p
from .base import Algorithm

if TYPE_CHECKING:
    from .run import Run


class Suppress(Algorithm):
    ID, GROUP = "suppress", "rates"
    TITLE = phrase("Suppress small counts")
    HELP = phrase(
        "Makes a copy that is fit to publish: counts under the threshold are NULL, with every "
        "field of this plugin from which they can be worked out.\n\n"
        "Where one sex is under the threshold, both are hidden, since the total would give it "
        "away. If you will also publish totals for regions, choose the region field: a lone hidden "
        "district then takes the next smallest with it.\n\n"
        "Fields that you renamed or added yourself are not recognised, and are copied as they are."
    )

    def definitions(self) -> list[p.Definition]:
        return [
            p.districts(),
            p.number("THRESHOLD", tr("Smallest count to show"), 16, 1, 1_000_000),
            p.field("REGION", tr("Region field, if regional totals are published too")),
            p.polygons_out(tr("For publication")),
        ]

    def execute(self, run: Run) -> None:
        import numpy as np
        import pandas as pd

        from ..cca_qgis_plugin.core.privacy import INPUTS, cells_to_hide
        from ..cca_qgis_plugin.layers import styles

        districts = run.districts()
        values = pd.DataFrame(
            {
                name: districts.numbers(name)
                for name in INPUTS
                if name == "cases" or districts.has(name)
            }
        )
        region = districts.texts(run.text("REGION")) if run.text("REGION") else None
        hidden = cells_to_hide(values, districts.fields.names(), run.whole("THRESHOLD"), region)
        rows = {name.lower(): hide for name, hide in hidden.items()}
        run.feedback.info(
            tr(
                "Counts are hidden in {count} of {all} districts. Fields with hidden values: "
                "{names}.",
                count=rows["cases"].sum(),
                all=len(districts),
                names=", ".join(name for name, hide in hidden.items() if hide.any()) or "-",
            )
        )
        style = None
        if "asr" in values:  # class limits from hidden rates would reveal the extreme ones
            style = styles.sequential(
                "asr",
                np.where(rows["asr"], np.nan, values["asr"]),
                districts.name_field(),
                styles.UNSTABLE,
            )
        run.write_features("OUTPUT", districts.features.blanked(hidden), style)
