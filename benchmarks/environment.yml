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
  - r-glmmtmb=1.1.14
  - r-mgcv
  - r-nnet
  - r-randomforest
  - r-ranger
  - r-sf
  - r-terra
  - r-tmb=1.9.19 # the version that r-glmmtmb was built with
  - r-xgboost=*=cpu*
  - pip
  - pip:
      - exactextract>=0.3
