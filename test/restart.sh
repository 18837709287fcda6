#!/usr/bin/env bash
# A chain that is stopped and resumed is the chain that was never stopped.
# shellcheck source=test/programs.sh
source "$(dirname "$0")/programs.sh"

# run_in FOLDER COUNT ASSIGNMENT...
run_in() {
    mkdir -p "$1"
    (cd "$1" && trajectories "${@:2}")
}

# The time is the last column, for an action without rectangles.
without_times() {
    sed 's/ [^ ]*$//' "$1"
}

# Both folders hold the same six trajectories, of which 2 and 4 are kept.
same_chain() {
    same "the trajectories" "$(cut -c 1-8 "$1/output.data")" "$(seq -f %08g 0 5)"
    contains "$1/output.data" '^0000000[345] .* 1 [^ ]+$'
    same "output.data" "$(without_times "$1/output.data")" "$(without_times "$2/output.data")"
    same "nstore_counter" "$(<"$1/nstore_counter")" "2 6 conf.save"
    local file
    for file in conf.0000 conf.0001 conf.save; do
        same_fields "$1/$file" "$2/$file"
    done
}

three_and_three_equal_six() {
    run_in whole 6 "$@"
    run_in parts 3 "$@"
    run_in parts 3 "$@"
    says 'resumes from conf.0000 at trajectory 3'
    same_chain parts whole
}

test_three_and_three_equal_six_with_Philox() {
    three_and_three_equal_six
    says 'random numbers: Philox'
}

test_three_and_three_equal_six_with_RANLUX() {
    three_and_three_equal_six 'ReproduceRandomNumbers = yes'
    says 'random numbers: RANLUX'
}

test_three_and_three_equal_six_with_32_bit_files() {
    three_and_three_equal_six 'GaugeConfigWritePrecision = 32'
    contains parts/conf.save '<precision>32</precision>'
    same "the 64-bit links" "$(cd parts && echo resume.*)" resume.00000006

    run_in double 6
    same "output.data" "$(without_times parts/output.data)" "$(without_times double/output.data)"
    same_fields parts/resume.00000006 double/conf.save
}

test_continue_on_the_latest_file_resumes() {
    run_in whole 6
    run_in parts 3
    run_in parts 3 'InitialStoreCounter = 0' 'StartCondition = continue' \
        'GaugeConfigInputFile = conf.0000'
    same_chain parts whole
}

test_the_threads_may_change() {
    run_in whole 6
    run_in parts 3
    run_in parts 3 'OMPNumThreads = 2'
    says '1 rank of 2 threads'
    same_chain parts whole
}

ranks_change() {
    needs_mpi
    run_in whole 6 "$@"
    ranks=2 run_in parts 3 "$@"
    says '2 ranks'
    run_in parts 2 "$@"
    ranks=2 run_in parts 1 'NrXProcs = 2' "$@"
    says 'on a 2x1x1x1 process grid'
    same_chain parts whole
}

test_the_ranks_may_change_with_Philox() {
    ranks_change
}

test_the_ranks_may_change_with_RANLUX() {
    ranks_change 'ReproduceRandomNumbers = yes'
}

# crash_in TRAJECTORY 'FILE...' ASSIGNMENT...: make the folder 'crashed' as a job leaves it that
# ends in that trajectory, having written only these files.
crash_in() {
    local files
    read -ra files <<<"$2"
    run_in whole 6 "${@:3}"
    run_in crashed "$1" "${@:3}"
    cp -r crashed ahead
    run_in ahead 1 "${@:3}"
    cp "${files[@]/#/ahead/}" crashed
}

test_crash_with_the_data_ahead_of_the_checkpoint() {
    crash_in 3 output.data
    head -c 1000 ahead/conf.save >crashed/.conf.save.tmp
    run_in crashed 3
    says 'moved to output.data.dropped'
    same "the dropped line" "$(<crashed/output.data.dropped)" "$(tail -n 1 ahead/output.data)"
    same_chain crashed whole
}

test_crash_before_the_first_checkpoint() {
    crash_in 0 output.data
    run_in crashed 6
    says 'a new chain begins'
    same_chain crashed whole
}

test_crash_in_the_middle_of_a_line() {
    crash_in 3 output.data
    truncate -s -20 crashed/output.data
    run_in crashed 3
    same_chain crashed whole
}

test_crash_with_conf_save_ahead_of_the_counter() {
    # Without kept files, the new conf.save takes the place of the one that the counter names.
    crash_in 3 'output.data conf.save' 'NSave = 0'
    same "nstore_counter" "$(<crashed/nstore_counter)" "0 3 conf.save"
    run_in crashed 2 'NSave = 0'
    says 'resumes from conf.save at trajectory 4'
    same "output.data" "$(without_times crashed/output.data)" "$(without_times whole/output.data)"
    same_fields crashed/conf.save whole/conf.save
}

test_crash_with_conf_save_ahead_of_a_kept_file() {
    crash_in 3 'output.data conf.save'
    run_in crashed 3
    says 'resumes from conf.0000 at trajectory 3'
    same_chain crashed whole
}

test_crash_with_a_kept_file_ahead_of_the_counter() {
    crash_in 4 'output.data conf.0001'
    local before
    before=$(fingerprint crashed/conf.0001)
    run_in crashed 1
    says 'resumes from conf.0001 at trajectory 5'
    same "conf.0001" "$(fingerprint crashed/conf.0001)" "$before"
    same_chain crashed whole
}

test_crash_with_a_32_bit_file_ahead_of_the_counter() {
    crash_in 4 'output.data resume.00000005 conf.0001' 'GaugeConfigWritePrecision = 32'
    run_in crashed 1 'GaugeConfigWritePrecision = 32'
    same "the 64-bit links" "$(cd crashed && echo resume.*)" resume.00000006
    same_chain crashed whole
}

test_crash_between_the_64_bit_and_the_32_bit_file() {
    crash_in 4 'output.data resume.00000005' 'GaugeConfigWritePrecision = 32'
    run_in crashed 2 'GaugeConfigWritePrecision = 32'
    same_chain crashed whole
}

# stored_checkpoint_resumes GENERATOR ASSIGNMENT...
stored_checkpoint_resumes() {
    local stored=$TOP/test/data/checkpoint-v1-$1 number plaquette
    cp "$stored.lime" conf.save
    echo '0 3 conf.save' >nstore_counter
    trajectories 3 'T = 2' 'L = 2' 'NSave = 0' "${@:2}"
    says 'resumes from conf.save at trajectory 3'
    same "the trajectories" "$(cut -c 1-8 output.data)" "$(seq -f %08g 3 5)"

    # The forces are solved to 1e-8, and within that a result depends on the instruction set and
    # on the solver. Other random numbers would move the plaquette by 1e-2.
    while read -r number plaquette; do
        near "plaquette $number" "$(awk -v n="$number" '$1 == n { print $2 }' output.data)" \
            "$plaquette" 1e-7
    done <"$stored.plaquettes"
}

test_a_checkpoint_of_version_1_resumes_with_Philox() {
    stored_checkpoint_resumes philox
}

test_a_checkpoint_of_version_1_resumes_with_RANLUX() {
    stored_checkpoint_resumes ranlux 'ReproduceRandomNumbers = yes'
}

run_tests "$@"
