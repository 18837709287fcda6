#!/usr/bin/env bash
# Measurements through the programs: online, offline and across a restart.
# shellcheck source=test/programs.sh
source "$(dirname "$0")/programs.sh"

# measuring_input ASSIGNMENT...: write hmc.input, with every measurement after every trajectory.
measuring_input() {
    hmc_input "$@"
    cat >>hmc.input <<'END'
BeginMeasurement CORRELATORS Frequency = 1 NoSamples = 2 EndMeasurement
BeginMeasurement PIONNORM Frequency = 1 EndMeasurement
BeginMeasurement POLYAKOVLOOP Frequency = 1 EndMeasurement
BeginMeasurement ORIENTEDPLAQUETTES Frequency = 1 EndMeasurement
BeginMeasurement GRADIENTFLOW Frequency = 1 StepSize = 0.05 MaxFlowTime = 0.1 EndMeasurement
BeginOperator CLOVER CSW = 1 SolverPrecision = 1e-20 MaxSolverIterations = 999 EndOperator
END
}

# measure_in FOLDER COUNT ASSIGNMENT...
measure_in() {
    mkdir -p "$1"
    (cd "$1" && measuring_input "Measurements = $2" "${@:3}" && succeeds hmc_tm)
}

results_in() {
    (cd "$1" && tail -n +1 onlinemeas.* pion*[0-9a] polyakovloop_dir0 oriented*.data gradflow.*)
}

# The first job ends in its third trajectory, after the measurements and before the checkpoint.
a_resumed_chain_measures_the_same() {
    measure_in whole 4 "$@"
    measure_in parts 2 "$@"
    mkdir saved && cp parts/conf.save parts/nstore_counter saved
    measure_in parts 1 "$@"
    rm parts/conf.0000 && cp saved/* parts
    measure_in parts 2 "$@"
    same "the number of correlator files" "$(find parts -name 'onlinemeas.*' | wc -l)" 8
    same "the measurements" "$(results_in parts)" "$(results_in whole)"
}

test_a_resumed_chain_measures_the_same_with_Philox() {
    a_resumed_chain_measures_the_same
}

test_a_resumed_chain_measures_the_same_with_RANLUX() {
    a_resumed_chain_measures_the_same 'ReproduceRandomNumbers = yes'
}

test_measuring_leaves_the_chain_alone() {
    measure_in measured 2 'ReproduceRandomNumbers = yes'
    trajectories 2 'ReproduceRandomNumbers = yes'
    same_fields measured/conf.save conf.save
}

test_offline_equals_online() {
    measure_in online 3
    cp online/conf.0000 conf.0002
    measuring_input 'InitialStoreCounter = 2' 'Measurements = 1'
    succeeds offline_measurement -f hmc.input
    succeeds offline_measurement -f hmc.input
    same "the line after two runs" "$(<polyakovloop_dir0)" "$(tail -n 1 online/polyakovloop_dir0)"
    local file
    for file in onlinemeas.s001.000002 pionnormcorrelator_finiteT.000002 gradflow.000002; do
        same "$file" "$(<"$file")" "$(<"online/$file")"
    done
}

test_offline_results_do_not_replace_online_ones() {
    measure_in . 3
    local before
    before=$(fingerprint gradflow.000000 oriented* polyakov* pion*)
    measuring_input 'InitialStoreCounter = 0' 'Measurements = 1'
    is_refused 'gradflow.000000 exists with other contents' offline_measurement -f hmc.input
    same "the files" "$(fingerprint gradflow.000000 oriented* polyakov* pion*)" "$before"
}

test_an_unconverged_correlator_is_not_written() {
    measuring_input
    sed -i 's/MaxSolverIterations = 999/MaxSolverIterations = 2/' hmc.input
    is_refused 'the solve for CORRELATORS number 0 stopped' hmc_tm
    same "the correlator files" "$(find . -name 'onlinemeas*')" ''
}

run_tests "$@"
