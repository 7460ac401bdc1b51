"""Arrays and frames in, arrays and frames out. Nothing here imports QGIS or Qt."""
