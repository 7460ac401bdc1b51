# The peers of `make bench`. The plugin needs none of them.
channels: [conda-forge]
dependencies:
  - python=3.12
  - gdal
  - pandas
  - shapely>=2
  - r-base
  - r-data.table
  - r-epitools
  - r-glmmtmb
  - r-mgcv
  - r-nnet
  - r-randomforest
  - r-ranger
  - r-sf
  - r-terra
  - r-xgboost=*=cpu*
  - pip
  - pip:
      - exactextract>=0.3
