"""A layer or table as it is, and its copy for publication with a map that stays whole."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from qgis.core import Qgis, QgsFeatureRequest, QgsField

from ..core import fields
from ..core.feedback import Feedback
from ..core.i18n import tr
from ..core.publish.privacy import Published
from ..core.publish.small_counts import ROUNDED_TO
from ..core.tables.numbers import read_numbers
from ..core.tables.table import Table, as_text
from ..figures.class_breaks import ValueClass, labels_of, sequential_classes
from . import styles
from .attributes import attribute_table
from .features import Features
from .read.districts import Districts
from .read.sources import plain
from .read.tables import TableFile, TableLayer
from .schema import joined


class Original(NamedTuple):
    features: Features
    table: Table
    districts: Districts | None  # None for a table without geometry


def read_whole(source: TableFile | TableLayer, feedback: Feedback) -> Original:
    if isinstance(source, TableFile):
        table = source.read([], feedback, others=True)
        texts = tuple(fields.Field(name, name, kind=str) for name in table.frame)
        return Original(Features.of_table(table.frame.map(as_text), texts), table, None)
    if source.source.kind != Qgis.WkbType.NoGeometry:
        districts = Districts(source.source, feedback)
        return Original(districts.features, attribute_table(districts), districts)
    batches = source.source.batches(QgsFeatureRequest(), feedback)
    rows = [feature.attributes() for batch in batches for feature in batch]
    cells = [[plain(cell) for cell in row] for row in rows]
    frame = pd.DataFrame(cells, range(1, len(rows) + 1), source.source.fields.names(), object)
    return Original(Features(source.source.fields, rows), Table(source.name, frame), None)


def public_copy(
    original: Original, published: Published, threshold: int
) -> tuple[Features, styles.Style | None]:
    features = original.features.edited(published.values, published.hidden)
    if published.counts_rounded:
        features = _with_alias(features, "cases", tr("Cases, rounded to {n}", n=ROUNDED_TO))
    label = tr("Under {count} cases", count=threshold)
    if (read_numbers(original.table, "cases")[published.withheld] >= threshold).any():
        label = tr("Under {count} cases, or hidden to protect such a count", count=threshold)
    added = pd.DataFrame({fields.WITHHELD.name: [label if w else None for w in published.withheld]})
    style, districts = None, original.districts
    shown = [name for name in fields.CLASSED if districts and districts.has(name)]
    if districts and shown:
        values = districts.numbers(shown[0])
        classes = sequential_classes(values)
        if shown[0] == "asr":  # the class of a raw rate could say that there is no case
            values = np.where(published.withheld, np.nan, values)
            classes = classes if len(classes) > 1 else sequential_classes(values)
        added[fields.CLASS.name] = labels_of(values, classes)
        if shown[0] == "asr":
            added.loc[published.withheld, fields.CLASS.name] = label
            classes = [*classes, ValueClass(np.nan, np.nan, styles.NEUTRAL, label)]
        style = styles.published(classes, districts.alias(shown[0]), label, districts.name_field())
    return features.plus(added, (fields.CLASS, fields.WITHHELD)), style


def _with_alias(features: Features, name: str, alias: str) -> Features:
    copies = [QgsField(field) for field in features.fields]
    copies[features.fields.lookupField(name)].setAlias(alias)
    return replace(features, fields=joined(copies, ()))
