name: perclib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - jupyterlab
  - nbgrader>=0.9.5
  - numpy
  - pytorch-cpu>=2.13
  - matplotlib
  - seaborn
  - scikit-learn
  - nbval
  - ipywidgets
  - numba
  - rich
  - latex2mathml
  - mdit-py-plugins
  - nh3
  - filelock
  - rapidfuzz
  - sqlalchemy
  - distributed
  - hatchling
  - hypothesis
  - pytest-xdist
  - pip
