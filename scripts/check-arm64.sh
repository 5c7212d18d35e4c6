#!/usr/bin/env bash
# Checks that the files with code for x86-64 also have a portable path, by compiling them for arm64.
set -euo pipefail
cd "$(dirname "$0")/.."

grep -rlE --include='*.cpp' '__x86_64__|intrin\.h|SB_TARGET_|__builtin_(ia32|cpu)' src cli |
  xargs aarch64-linux-gnu-g++ -std=c++20 -fsyntax-only -Wall -Wextra -Werror -Iinclude -Isrc -Icli
