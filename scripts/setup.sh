#!/usr/bin/env bash
# Usage: setup.sh GROUP
# Installs the system packages that are missing, then a dependency group of pyproject.toml in .venv.
set -euo pipefail
cd "$(dirname "$0")/.."

# Elsewhere, CMake names what is missing.
if command -v apt-get >/dev/null; then
  scripts/apt-install.sh g++ cmake ninja-build python3-dev python3-venv \
    libfmt-dev nlohmann-json3-dev libcli11-dev libgtest-dev libgmock-dev
  command -v mpicxx >/dev/null || scripts/apt-install.sh libopenmpi-dev openmpi-bin
fi

[[ -x .venv/bin/pip ]] || "${PYTHON:-python3}" -m venv .venv
.venv/bin/pip install --quiet "pip>=25.1" # For --group.
.venv/bin/pip install --quiet --group "$1"
