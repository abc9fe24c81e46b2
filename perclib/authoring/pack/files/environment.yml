name: perceptron
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - ipywidgets>=8
  - jupyterlab
  - matplotlib
  - numpy
  - pytorch-cpu
  - scikit-learn
  - seaborn
  - pip
  - pip:
      - .
