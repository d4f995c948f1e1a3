#!/usr/bin/env bash
# The entry point of the GPU bundle, where it is named `run`.
set -euo pipefail

usage() {
    cat >&2 <<'TEXT'
usage: run test [PATTERN]        the GPU suite, without the huge tests
       run huge [PATTERN]        the tests that need tens of GiB, one at a time
       run memcheck [PATTERN]    the small tests under compute-sanitizer
       run racecheck [PATTERN]   the same, looking for races in shared memory
       run example NAME          an example, on the GPU unless UPSWEEP_DEVICE says otherwise
       run bench [ARGUMENT...]   upsweep-bench
       run numpy [MIB]           `upsweep sort` and `scan` against NumPy; 1024 MiB by default
       run bz2                   `upsweep compress` against bzip2 and Python

PATTERN is an extended regular expression over test names.
TIMEOUT gives each program's time limit in seconds; the default is 120.
TEXT
    exit 2
}

bundle=$(cd "$(dirname "$0")" && pwd)/contents
export UPSWEEP_CACHE_DIR=${UPSWEEP_CACHE_DIR:-$bundle/gpu-kernels}
# Runs may start side by side, so one unpacks the contents while the others wait.
(
    flock 9
    if [[ ! -d $bundle ]]; then
        mkdir "$bundle"
        tar --extract --file "$bundle.tar.gz" --directory "$bundle"
    fi
) 9<"$0"
export UPSWEEP_REQUIRE_GPU=1

limited() {
    timeout --verbose --kill-after=5 "${TIMEOUT:-120}" "$@"
}

# run_tests SELECTION PATTERN [WRAPPER...]: runs the GPU tests whose names pass SELECTION, an awk
# condition, and match PATTERN. The test harness cannot intersect filters, so they are listed first.
run_tests() {
    local selection=$1 pattern=$2 program names selected=0 status=0
    shift 2
    shopt -s nullglob
    for program in "$bundle"/tests/*; do
        mapfile -t names < <("$program" --list --ignored --format terse | sed -n 's/: test$//p' |
            awk "/gpu/ && $selection" | grep -E -- "$pattern")
        ((${#names[@]} > 0)) || continue
        selected=$((selected + ${#names[@]}))
        limited "$@" "$program" --ignored --exact "${names[@]}" || status=$?
    done
    if ((selected == 0)); then
        echo "run: no test in this bundle matches" >&2
        return 1
    fi
    return "$status"
}

(($# > 0)) || usage
task=$1
shift
case $task in
test) run_tests '!/huge/' "${1:-}" ;;
huge) RUST_TEST_THREADS=1 run_tests '/huge/' "${1:-}" ;;
memcheck | racecheck)
    # The tests provoke the driver's errors on purpose, and check them.
    run_tests '/small/' "${1:-}" compute-sanitizer --tool "$task" --error-exitcode 1 \
        --report-api-errors no
    ;;
example) UPSWEEP_DEVICE=${UPSWEEP_DEVICE:-cuda} limited "$bundle/examples/$1" "${@:2}" ;;
bench) limited "$bundle/upsweep-bench" "$@" ;;
numpy) limited python3 "$bundle/numpy_check.py" "$bundle/upsweep" --device cuda --mib "${1:-1024}" ;;
bz2) limited python3 "$bundle/bz2_check.py" "$bundle/upsweep" --device cuda ;;
*) usage ;;
esac
