# The oldest supported QGIS, numpy and pandas without any of the optional libraries, for `make test-minimal`.
channels: [conda-forge]
dependencies:
  - qgis=3.40
  - numpy=1.26
  - pandas=2.1
  - scipy
  - shapely
  - matplotlib-base
