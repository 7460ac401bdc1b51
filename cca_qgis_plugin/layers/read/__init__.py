"""From QGIS layers and files to frames and arrays."""
