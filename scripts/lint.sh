#!/usr/bin/env bash
# Usage: lint.sh format | lint.sh check JOBS
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/.venv/bin:$PATH

cpp_files() {
  find . \( -name build -o -name '.?*' \) -prune -o -regex '.*\.\(cpp\|hpp\|cu\|cuh\)' "$@" -print0
}

if [[ $1 == format ]]; then
  cpp_files | xargs -0 clang-format -i
  ruff check --select I --fix
  ruff format
  exit
fi

cpp_files | xargs -0 clang-format --dry-run --Werror
ruff format --check
ruff check
mypy

# clang-tidy reads the CPU-only build, in which write-once kernels are plain C++. That build
# does not give the all-reduce benchmark its mpi.h.
cmake --preset cpu --log-level=WARNING >/dev/null

# Most files are read through the unity files, which include them: headers are most of the work.
mapfile -t units < <(find build/cpu -path '*/unity/*.cpp')
{
  printf '%s\0' "${units[@]}"
  cpp_files -name '*.cpp' -not -path '*/cuda/*' -not -path ./bench/runtime/all_reduce.cpp |
    while IFS= read -rd '' file; do
      grep -qF "${file#.}\"" "${units[@]}" || printf '%s\0' "$file"
    done
} | xargs -0 -n 1 -P "$2" clang-tidy -p build/cpu --quiet
echo "Lint passed."
