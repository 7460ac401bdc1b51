# Real QGIS with every library, and the tools of `make test`.
channels: [conda-forge]
dependencies:
  - python=3.12
  - qgis=3.44
  - libopenblas # QGIS links to it, and torch's choice of MKL would leave it out
  - numpy>=1.26
  - scipy>=1.11
  - pandas>=2.1
  - shapely>=2
  - jinja2>=3
  - openpyxl>=3.1
  - charset-normalizer>=3
  - scikit-learn>=1.3
  - py-xgboost-cpu>=2.1
  - pytorch-cpu>=2.2
  - pyqtgraph>=0.13.4
  - babel>=2.12
  - bandit>=1.8
  - mypy>=1.11
  - pip>=23
  - pytest>=8.4
  - ruff>=0.8
  - setuptools>=77
  - pip:
      - pykrige>=1.7  # a peer for the kriging test
