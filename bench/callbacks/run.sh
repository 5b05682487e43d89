#!/bin/bash
# Checks both kinds of callback on a GPU, then times them beside NVIDIA's LTO callbacks.
# Usage: bench/callbacks/run.sh [BUILD_FOLDER [check]], after building the target `callbacks`.
build=${1:-build}
lto=$build/bench/callbacks/lto legacy=$build/bench/callbacks/legacy wingbeat=$build/bin/wingbeat
export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}${CUDA_PATH:-/usr/local/cuda}/lib64
export WINGBEAT_LOG=error
set -o pipefail

# labelled LABEL COMMAND...
labelled() {
    timeout 60 "${@:2}" 2>&1 | sed -u "s/^/$1 /" || { echo "$1 ended with status $?"; return 1; }
}

# A fault ends a CUDA context for good, so each group of cases has a process of its own.
checks=()
for group in one two prime real in st load; do
    labelled "lto   " "$wingbeat" run "$lto" check $group & checks+=($!)
    labelled "legacy" "$legacy" check $group & checks+=($!)
done
status=0
for check in "${checks[@]}"; do
    wait "$check" || status=1
done

if [[ $2 != check ]]; then
    for group in one two prime real; do
        labelled "NVIDIA, lto     " "$lto" time $group
    done
    labelled "Wingbeat, lto   " "$wingbeat" run "$lto" time || status=1
    labelled "Wingbeat, legacy" "$legacy" time || status=1
fi
exit $status
