"""A layer or table as it is, and its copy for publication with a map that stays whole."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import pandas as pd
from qgis.core import Qgis, QgsFeatureRequest, QgsField

from ..core import fields
from ..core.feedback import Feedback
from ..core.i18n import tr
from ..core.publish.privacy import Published
from ..core.publish.small_counts import ROUNDED_TO
from ..core.tables.numbers import read_numbers
from ..core.tables.table import Table, as_text
from ..figures.class_breaks import sequential_classes
from ..figures.colours import NEUTRAL
from . import styles
from .attributes import attribute_table
from .features import Features
from .painted import painted
from .read.districts import Districts
from .read.sources import plain
from .read.tables import TableFile, TableLayer
from .schema import joined

# Maps of these are made from many districts' cases, and so keep every district's class.
_ESTIMATES = ("pred", "apc", "priority", "scan_p")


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
    original: Original, drawn: styles.Drawn | None, published: Published, threshold: int
) -> tuple[Features, styles.Style | None]:
    """`drawn` is the original's style, if it is ours."""
    features = original.features.edited(published.values, published.hidden)
    if published.counts_rounded:
        features = _with_alias(features, "cases", tr("Cases, rounded to {n}", n=ROUNDED_TO))
    label = tr("Under {count} cases", count=threshold)
    if (read_numbers(original.table, "cases")[published.withheld] >= threshold).any():
        label = tr("Under {count} cases, or hidden to protect such a count", count=threshold)
    added = pd.DataFrame({fields.WITHHELD.name: [label if w else None for w in published.withheld]})
    style, hatch = None, styles.Hatch(label, fields.WITHHELD.name, label, 110)
    if original.districts and published.too_few:
        blank = styles.Drawn("cases", tr("Cases"), [styles.Rule(label, "", NEUTRAL)])
        style = styles.by_label(blank, fields.WITHHELD.name, original.districts.name_field(), None)
    elif districts := original.districts:
        maps = {fields.CLASS.name: _rate_classes(districts)}
        if drawn and drawn.field in _ESTIMATES:
            maps[fields.MAP_CLASS.name] = drawn
        for name, source in ((name, source) for name, source in maps.items() if source):
            added[name] = _labels(original.features, source)
            if source.field == "asr":  # the class of a raw rate could say that there is no case
                added.loc[published.withheld, name] = label
                source = source._replace(rules=[*source.rules, styles.Rule(label, "", NEUTRAL)])
            marked = {"pred": styles.UNRELIABLE, "asr": None}.get(source.field, hatch)
            style = styles.by_label(source, name, districts.name_field(), marked)
    return features.plus(added, fields.PUBLISHED), style


def _rate_classes(districts: Districts) -> styles.Drawn | None:
    """Those of the smoothed rate or, failing that, the raw one."""
    for name in filter(districts.has, ("asr_sm", "rr", "asr")):
        cases = None if name == "asr" else districts.numbers("cases")
        rules = styles.class_rules(name, sequential_classes(districts.numbers(name), cases))
        return styles.Drawn(name, districts.alias(name), rules)
    return None


def _labels(features: Features, source: styles.Drawn) -> pd.Series:
    colours = painted(features, styles.by_rules(source.rules, source.field, "")).colours
    label_of = {rule.colour: rule.label for rule in source.rules}
    return pd.Series([label_of.get(colour) for colour in colours], dtype=object)


def _with_alias(features: Features, name: str, alias: str) -> Features:
    copies = [QgsField(field) for field in features.fields]
    copies[features.fields.lookupField(name)].setAlias(alias)
    return replace(features, fields=joined(copies, ()))
