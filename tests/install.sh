#!/usr/bin/env bash
# install.sh PACKAGE FOLDER: installs Tagloom there with its dependencies alone, from a wheel or a git URL.
set -euo pipefail
.venv/bin/python -m venv --without-pip "$2"
.venv/bin/uv pip install --quiet --python "$2/bin/python" -c requirements.txt "$1"
