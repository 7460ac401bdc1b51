"""QGIS in and out: sources to frames, frames to sinks, rasters and styles."""
