#!/usr/bin/env bash
# The entry point of the GPU bundle, where it is named `run`.
set -euo pipefail

usage() {
    cat >&2 <<'TEXT'
usage: run test [PATTERN]        the GPU suite, without the huge tests
       run huge [PATTERN]        the tests that need tens of GiB, one at a time
       run packed [PATTERN]      the suite on the bundle's pack of PTX, with NVRTC hidden
       run doc                   the examples in the library's documentation
       run cache                 the kernel cache under racing processes, damaged and unwritable
       run soak                  thousands of calls on four streams, beside a busy process
       run memcheck [PATTERN]    the small tests under that tool of compute-sanitizer;
                                 likewise racecheck, initcheck and synccheck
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
        tar --extract --file "$bundle.tar.xz" --directory "$bundle"
    fi
) 9<"$0"
export UPSWEEP_REQUIRE_GPU=1

limited() {
    timeout --verbose --kill-after=5 "${TIMEOUT:-120}" "$@"
}

# run_tests SELECTION PATTERN RUNNER...: runs the GPU tests whose names pass SELECTION, an awk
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
        "$@" "$program" --ignored --exact "${names[@]}" || status=$?
    done
    if ((selected == 0)); then
        echo "run: no test in this bundle matches" >&2
        return 1
    fi
    return "$status"
}

# in_processes TOOL... PROGRAM --ignored --exact NAME...: spreads the tests over processes, because
# in each a driver compiles only one program at a time, and a sanitizer's checks take turns.
in_processes() {
    local logs command=() status=0
    logs=$(mktemp -d)
    while [[ $1 != --exact ]]; do
        command+=("$1")
        shift
    done
    # shellcheck disable=SC2016
    printf '%s\n' "${@:2}" | xargs --max-procs="$(nproc)" --max-args=4 \
        sh -c '"$@" >"$0/$$"' "$logs" timeout "${TIMEOUT:-120}" "${command[@]}" --exact || status=$?
    cat "$logs"/*
    rm -r "$logs"
    return "$status"
}

# Some tests bring their own source. They must fail for just that reason.
excuse_nvrtc() {
    awk '
        /^---- .* stdout ----$/ { name = $2; unexcused[name] = 1 }
        name && /NVRTC/ && !/not built in/ { delete unexcused[name] }
        /^test result:/ { passed += $4; failed += $6; ++finished; name = "" }
        /^running [0-9]+ test/ { ++started }
        name { message[name] = message[name] $0 "\n" }
        END {
            for (name in unexcused) { printf "%s", message[name]; ++wrong }
            printf "%d passed, %d need NVRTC, %d failed\n", passed, failed - wrong, wrong
            exit wrong || !passed || finished < started
        }'
}

scan_on_gpu() {
    [[ $(seq 100 | limited "$bundle/upsweep" --device cuda scan - | tail -n 1) == 5050 ]]
}

check_cache() {
    local racers=() racer entry
    UPSWEEP_CACHE_DIR=$(mktemp -d)
    trap 'rm -r "$UPSWEEP_CACHE_DIR"' EXIT
    for _ in {1..8}; do
        scan_on_gpu &
        racers+=($!)
    done
    for racer in "${racers[@]}"; do wait "$racer"; done
    entry=$(ls -A "$UPSWEEP_CACHE_DIR")
    entry=$UPSWEEP_CACHE_DIR/$entry
    cp "$entry" "$entry.whole"
    printf damage | dd of="$entry" bs=1 seek=100 conv=notrunc status=none
    scan_on_gpu
    cmp "$entry" "$entry.whole"
    # Not even root can write there.
    UPSWEEP_CACHE_DIR='' XDG_CACHE_HOME='' HOME=/dev/null scan_on_gpu
    echo "the kernel cache holds"
}

(($# > 0)) || usage
task=$1
shift
case $task in
test) run_tests '!/huge/' "${1:-}" limited ;;
huge) RUST_TEST_THREADS=1 run_tests '/huge/' "${1:-}" limited ;;
packed)
    export UPSWEEP_NVRTC=/hidden UPSWEEP_TEST_PACK=${UPSWEEP_TEST_PACK:-$bundle/kernels.pack}
    { run_tests '!/huge/' "${1:-}" in_processes || true; } | excuse_nvrtc
    ;;
doc) for program in "$bundle"/doctests/*; do UPSWEEP_DEVICE=cuda limited "$program" --quiet; done ;;
cache) check_cache ;;
soak)
    timeout "${TIMEOUT:-120}" "$bundle/upsweep-bench" --device cuda --filter "sort u" >/dev/null &
    trap 'kill $! 2>/dev/null || true' EXIT
    run_tests '/soak/' "" limited
    ;;
memcheck | racecheck | initcheck | synccheck)
    # The tests provoke the driver's errors on purpose, and check them. Tests that share a process
    # must take turns, for a fault of initcheck that `initcheck_threads.cu` shows.
    RUST_TEST_THREADS=1 run_tests '/small/' "${1:-}" in_processes compute-sanitizer --tool "$task" \
        --error-exitcode 1 --report-api-errors no --show-backtrace device
    ;;
example) UPSWEEP_DEVICE=${UPSWEEP_DEVICE:-cuda} limited "$bundle/examples/$1" "${@:2}" ;;
bench) limited "$bundle/upsweep-bench" "$@" ;;
numpy) limited python3 "$bundle/numpy_check.py" "$bundle/upsweep" --device cuda --mib "${1:-1024}" ;;
bz2) limited python3 "$bundle/bz2_check.py" "$bundle/upsweep" --device cuda ;;
*) usage ;;
esac
