#!/usr/bin/env bash
# install.sh PACKAGE FOLDER: installs Tagloom there as a user would, from a wheel or a git URL.
set -euo pipefail
.venv/bin/python -m venv "$2"
"$2/bin/pip" install --quiet -c requirements.txt "$1"
