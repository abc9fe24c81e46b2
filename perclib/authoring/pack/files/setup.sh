#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image.
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
root=${root%/source}

if python3 -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11, 0, "final"))'; then
    python3 -m venv "$root/venv"
else
    # The default image has Python 3.10, and apt's 3.11 there is a pre-release that torch fails on.
    python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
    python3 -m pip install --target "$root/uv" uv
    UV_PYTHON_INSTALL_DIR="$root/python" "$root/uv/bin/uv" venv --seed --no-project \
        --python "$(cat "$root/source/python-version.txt")" "$root/venv"
fi

install=("$root/venv/bin/python" -m pip install --no-cache-dir -c "$root/source/constraints.txt")
if grep -q '^torch==' "$root/source/constraints.txt"; then
    # PyPI's build of torch brings gigabytes of CUDA.
    "${install[@]}" --no-deps --index-url https://download.pytorch.org/whl/cpu torch
fi
"${install[@]}" "$root/source/package"
# These hold the answers. Students' code runs as another user.
chmod go= "$root/source" "$root"/venv/lib/python*/site-packages/perclib

# The image is not made unless the model answers earn every mark in it.
"$root/venv/bin/python" -P -m perclib.authoring.pack.results "$root" --model-answers
