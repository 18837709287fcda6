#!/usr/bin/env bash
# benchmark --model. On so slow a network, what it measures is too small to matter.
# shellcheck source=test/programs.sh
source "$(dirname "$0")/programs.sh"

# column NODES NUMBER
column() {
    awk -v nodes="$1" -v n="$2" '$1 == nodes { print $n }' "$stdout"
}

test_it_charges_the_halos_and_sums_that_leave_a_node() {
    echo 'T = 16  L = 4  NrXProcs = 1' >benchmark.input
    [[ -z ${MPIEXEC-} ]] || ranks=2
    succeeds benchmark --model --nodes 1,4 --ranks-per-node 2 --latency 1e9 --bandwidth 1e-9
    same "the boxes" "$(column 1 2) $(column 4 2)" '4x4x4x8 4x4x4x2'
    same "the waits within one node" "$(column 1 4) $(column 1 5)" '0.000 0.000'
    # Four hops send two faces of 32 half spinors, at a byte a second. A sum takes two steps.
    near "the time for halos" "$(column 4 4)" $((4 * (1000 + 2 * 32 * 48) * 1000)) 1e4
    same "the time for sums" "$(column 4 5)" 4000000.000
    near "the time with one sum" "$(column 4 8)" "$(($(column 4 6 | cut -d . -f 1) - 2000000))" 1e4
}

test_bad_requests_are_named() {
    echo 'T = 8  L = 4' >benchmark.input
    local link=(--latency 2 --bandwidth 10)
    is_refused 'needs --nodes, --latency and --bandwidth' benchmark --model --nodes 2
    is_refused "--nodes takes whole numbers .*, not ''" benchmark --model --nodes 2,,4 "${link[@]}"
    is_refused "--latency takes a positive number with no unit, not '2us'" benchmark --model --latency 2us
    is_refused 'on 7 nodes of 1 ranks: 7 ranks cannot share' benchmark --nodes 2,7 --model "${link[@]}"
    echo 'T = 1024  L = 512' >large.input
    is_refused 'on 2 nodes .*: the lattice is too large' benchmark --model -f large.input --nodes 2 "${link[@]}"
    succeeds benchmark --model --help
    says '^Usage: benchmark --model'
}

run_tests "$@"
