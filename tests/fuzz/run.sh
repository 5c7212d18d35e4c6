#!/usr/bin/env bash
# run.sh FUZZER SECONDS OUT [TARGET...]: fuzzes the targets side by side, by default all of them.
# OUT gets each one's log, and any input that made it fail.
set -euo pipefail
fuzzer=$1 seconds=$2 out=$3
seeds=$(dirname "$0")/seeds
targets=("${@:4}")
((${#targets[@]} > 0)) || mapfile -t targets < <(ls "$seeds")

corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT
mkdir -p "$out"
declare -A jobs
for name in "${targets[@]}"; do
  mkdir "$corpus/$name"
  SHARDBOOST_FUZZ=$name "$fuzzer" -max_total_time="$seconds" -timeout=10 -malloc_limit_mb=256 \
    -artifact_prefix="$out/$name-" "$corpus/$name" "$seeds/$name" >"$out/$name.log" 2>&1 &
  jobs[$name]=$!
done

status=0
for name in "${targets[@]}"; do
  if wait "${jobs[$name]}"; then verdict=clean; else verdict=FAILED status=1; fi
  echo "$name: $verdict; $(tail -n 1 "$out/$name.log")"
done
exit "$status"
