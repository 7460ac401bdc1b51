"""Declared fields as QGIS's. Light enough to import at start-up."""

from __future__ import annotations

from collections.abc import Iterable

from qgis.core import QgsField, QgsFields
from qgis.PyQt.QtCore import QMetaType

from ..core.fields import Field, Fields, outdated_by

_TYPES = {float: QMetaType.Type.Double, int: QMetaType.Type.Int, str: QMetaType.Type.QString}


def _qgis_field(field: Field) -> QgsField:
    made = QgsField(field.name, _TYPES[field.kind])
    made.setAlias(field.alias)
    return made


def joined(kept: Iterable[QgsField], new: Iterable[Field]) -> QgsFields:
    fields = QgsFields()
    for field in [*kept, *map(_qgis_field, new)]:
        fields.append(field)
    return fields


def surviving(fields: QgsFields, new: Fields) -> list[int]:
    """The positions of the fields that `new` neither replaces nor outdates."""
    names = [name.lower() for name in fields.names()]
    gone = outdated_by(field.name for field in new if field.name.lower() in names)
    return [position for position, name in enumerate(names) if name not in gone]
