#!/usr/bin/env bash
# Installs Tagloom outside the checkout, from a wheel or a git URL, and takes the browser journey through it.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

tests/install.sh "$1" "$folder/venv"
TEST_TAGLOOM="$folder/venv/bin/tagloom" .venv/bin/pytest -q -n 2 tests/live -k "a_file_to_a_tag or demo_has_finished or keyboard_alone"
