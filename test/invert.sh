#!/usr/bin/env bash
# Which files invert writes, keeps and refuses.
# shellcheck source=test/programs.sh
source "$(dirname "$0")/programs.sh"

light='Mu = 0.1' heavy='Mu = 0.3' starved='Mu = 0.1  MaxSolverIterations = 3'

# Make conf.0000, conf.0001, ...
configurations() {
    mkdir chain
    (cd chain && trajectories $(($1 + 1)) 'NSave = 1' "ThermalisationSweeps = $(($1 + 1))")
    mv chain/conf.0* .
    rm -r chain
}

# invert_input 'GENERAL ASSIGNMENTS' 'ASSIGNMENTS OF AN OPERATOR'...
invert_input() {
    echo "T = 4  L = 4  ThetaT = 1  UseRelativePrecision = yes  Kappa = 0.15  NSave = 1  $1"
    printf 'BeginOperator TMWILSON\n  SolverPrecision = 1e-20  %s\nEndOperator\n' "${@:2}"
} >invert.input

test_split_files_hold_the_columns_of_the_unsplit_one() {
    configurations 1
    invert_input 'Indices = 3-4' "$light"
    succeeds invert
    invert_input 'Indices = 3-4  SplittedPropagator = no' "$light"
    succeeds invert
    same "the columns" "$(field_sums source.0000.00.inverted)" \
        "$(field_sums source.0000.00.03.inverted && field_sums source.0000.00.04.inverted)"
    same "the number of different columns" "$(field_sums source.0000.00.inverted | uniq | wc -l)" 2
}

test_two_ranks_write_the_same_bits() {
    needs_mpi
    configurations 1
    invert_input 'Indices = 5  SourceLocation = 201  PropagatorFilename = one' "$light"
    succeeds invert
    invert_input 'Indices = 5  SourceLocation = 201  PropagatorFilename = two' "$light"
    ranks=2 succeeds invert
    says '2 ranks'
    same_fields two.0000.00.05.inverted one.0000.00.05.inverted
}

test_a_matching_file_is_skipped() {
    configurations 1
    invert_input 'Indices = 0' "$light"
    succeeds invert
    local before
    before=$(fingerprint source.0000.00.00.inverted)
    invert_input 'Indices = 0-1' "$light"
    succeeds invert
    says 'source.0000.00.00.inverted is there already'
    same "the indices solved" "$(awk '$1 == "0" && $2 == "0" { print $3 }' "$stdout")" 1
    same "the first file" "$(fingerprint source.0000.00.00.inverted)" "$before"
    same "the files" "$(echo source.*)" "source.0000.00.00.inverted source.0000.00.01.inverted"
}

is_not_replaced() {
    local before
    before=$(fingerprint source.*)
    is_refused 'source.0000.00.00.inverted.*move it away' invert
    same "the file" "$(fingerprint source.*)" "$before"
}

test_a_different_file_is_not_replaced() {
    configurations 2
    invert_input 'Indices = 0' "$light"
    succeeds invert
    invert_input 'Indices = 0' "$heavy"
    is_not_replaced
    invert_input 'Indices = 0  SourceLocation = 1' "$light"
    is_not_replaced
    invert_input 'Indices = 0' "$light"
    mv conf.0001 conf.0000
    is_not_replaced
}

test_a_damaged_file_does_not_count_as_done() {
    configurations 1
    invert_input 'Indices = 0' "$light"
    succeeds invert
    printf 'damage' | dd of=source.0000.00.00.inverted bs=1 seek=20000 conv=notrunc status=none
    is_not_replaced
}

test_the_files_of_two_operators_are_numbered() {
    configurations 1
    invert_input 'Indices = 0' "$light" "$heavy"
    succeeds invert
    same "the files" "$(echo source.*)" \
        "source.00.0000.00.00.inverted source.01.0000.00.00.inverted"
    contains source.00.0000.00.00.inverted 'mu = 0.100000000000'
    contains source.01.0000.00.00.inverted 'mu = 0.300000000000'

    invert_input 'Indices = 0  PropagatorFilename = light' "$light"
    succeeds invert
    same_fields source.00.0000.00.00.inverted light.0000.00.00.inverted
    invert_input 'Indices = 0  PropagatorFilename = heavy' "$heavy"
    succeeds invert
    same_fields source.01.0000.00.00.inverted heavy.0000.00.00.inverted
}

test_a_failed_solve_writes_nothing() {
    configurations 1
    invert_input 'SplittedPropagator = no' "$starved"
    is_refused 'source.0000.00.inverted is not written.*MaxSolverIterations' invert
    same "the folder" "$(listing)" "conf.0000 invert.input output.para"
}

test_a_failed_solve_does_not_stop_the_next_operator() {
    configurations 1
    invert_input 'Indices = 0' "$starved" "$heavy"
    is_refused '1 part of the run failed' invert
    same "the files" "$(echo source.*)" source.01.0000.00.00.inverted
}

test_a_missing_configuration_does_not_stop_the_next() {
    configurations 3
    rm conf.0001
    invert_input 'Indices = 0  Measurements = 3' "$light"
    is_refused 'conf.0001' invert
    same "the files" "$(echo source.*)" "source.0000.00.00.inverted source.0002.00.00.inverted"

    invert_input 'Indices = 0  InitialStoreCounter = 2  PropagatorFilename = alone' "$light"
    succeeds invert
    same_fields source.0002.00.00.inverted alone.0002.00.00.inverted
}

test_the_log_of_the_chain_is_kept() {
    trajectories 3
    local before
    before=$(<output.para)
    invert_input 'Indices = 0' "$light"
    succeeds invert
    same "the beginning of output.para" "$(head -c ${#before} output.para)" "$before"
    contains output.para '^# operator 0: kappa = 0.15, 2 kappa mu = 0.03,'
}

run_tests "$@"
