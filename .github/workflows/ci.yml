name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: .ci/run

  # The two jobs below have never been run.
  pack:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make setup
      - run: .venv/bin/perclib pack -o lessons.zip
      - uses: actions/upload-artifact@v4
        with:
          name: lessons
          path: |
            lessons.zip
            solutions/

  student:
    needs: pack
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, start: cmd //c start-windows.bat, bin: Scripts }
          - { os: macos-latest, start: sh start.sh, bin: bin }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: lessons
      - run: unzip -q lessons.zip
      - name: Start as the guide says, twice
        working-directory: perceptron-lessons
        run: |
          ${{ matrix.start }} --version
          ${{ matrix.start }} --version
      - name: The model answers pass every check
        run: perceptron-lessons/.venv/${{ matrix.bin }}/jupyter execute solutions/*/*.ipynb
