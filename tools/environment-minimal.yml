# The oldest supported QGIS without any of the optional libraries, for `make test-minimal`.
channels: [conda-forge]
dependencies:
  - qgis=3.40
  - pandas
  - scipy
  - shapely
  - matplotlib-base
  - openpyxl
