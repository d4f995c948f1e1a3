#!/usr/bin/env bash
# Compiles and runs the look-alikes' tests on a host with a GPU, the CUDA 13 toolkit and CuPy.
#
# usage: gpu_tests.sh DIST [WRAPPER...]
# A wrapper, such as compute-sanitizer, runs the programs that use our libraries alone.
# To test the embedded kernels, let UPSWEEP_NVRTC name a missing file.
#
# The functions are called through `checks`, which ShellCheck cannot follow.
# shellcheck disable=SC2329
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
dist=$(cd "${1:?name the folder that cargo xtask dist built}" && pwd)
wrapper=("${@:2}")
ours=$dist/lib/curand
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
export UPSWEEP_CACHE_DIR=${UPSWEEP_CACHE_DIR:-$work/cache}

limited() {
    timeout --verbose --kill-after=5 "${TIMEOUT:-120}" "$@"
}

# build SOURCE PROGRAM FLAG...
build() {
    nvcc -O1 -arch=native "$here/$1" -o "$work/$2" "${@:3}"
}

cudpp() {
    build "cudpp/tests/$1" "$1" -DON_GPU -I"$dist/include" -L"$dist/lib" -lcudpp_hash -lcudpp -lcuda
    local types=(0) processes=() status=0
    if grep --quiet FOR_EVERY_TYPE "$here/cudpp/tests/$1"; then types=({0..9}); fi
    for type in "${types[@]}"; do
        ONLY_TYPE=$type LD_LIBRARY_PATH=$dist/lib:${LD_LIBRARY_PATH:-} \
            limited "${wrapper[@]}" "$work/$1" &
        processes+=($!)
    done
    for process in "${processes[@]}"; do wait "$process" || status=1; done
    return "$status"
}

own() {
    build curand/tests/own.c own -DON_GPU -lcurand
    LD_LIBRARY_PATH=$ours:${LD_LIBRARY_PATH:-} limited "${wrapper[@]}" "$work/own"
}

# with_both_curands SOURCE SCALE [FLAG]
with_both_curands() {
    local name=$1${3:-}
    build "curand/tests/$1" "$name" "${@:3}" -lcurand
    limited "$work/$name" "$2" >"$work/$name.theirs"
    LD_PRELOAD=$ours/libcurand.so.10 limited "$work/$name" "$2" >"$work/$name.ours" 2>&1
    diff --unified=8 "$work/$name.theirs" "$work/$name.ours" | head -n 60
    wc --lines <"$work/$name.ours"
}

cupy() {
    limited python3 "$here/curand/tests/cupy_uniforms.py" "$ours/libcurand.so.10"
}

checks=(own cupy "with_both_curands sequences.c 1" "with_both_curands sequences.c 10 -DON_GPU"
    "with_both_curands kernels.cu 1 -DON_GPU")
for source in "$here"/cudpp/tests/*.c*; do
    checks+=("cudpp ${source##*/}")
done

jobs=()
for index in "${!checks[@]}"; do
    read -ra words <<<"${checks[index]}"
    "${words[@]}" >"$work/$index.log" 2>&1 &
    jobs+=($!)
done
status=0
for index in "${!checks[@]}"; do
    verdict=passed
    wait "${jobs[index]}" || verdict=FAILED status=1
    echo "$verdict: ${checks[index]}"
    cat "$work/$index.log"
done
exit "$status"
