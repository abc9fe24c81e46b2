#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image.
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
root=${root%/source}

python=python3
if ! python3 -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))'; then
    # Gradescope's default image is Ubuntu 22.04, whose python3 is 3.10.
    apt-get update
    apt-get install -y python3.11 python3.11-venv
    python=python3.11
fi
"$python" -m venv "$root/venv"
"$root/venv/bin/python" -m pip install --no-cache-dir \
    -c "$root/source/constraints.txt" "$root/source/package"
