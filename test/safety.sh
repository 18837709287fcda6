#!/usr/bin/env bash
# Signals, time limits, second jobs, damaged files and passing faults leave a chain as it would be.
# shellcheck source=test/chains.sh
source "$(dirname "$0")/chains.sh"

# two_chains TOTAL ASSIGNMENT...: run 'whole', and enter 'parts', which has the same input.
two_chains() {
    chain_in whole "$@"
    cp -r whole parts
    run_chain whole
    cd parts
}

# parts_until TRAJECTORY
parts_until() {
    input_from hmc.input "TotalTrajectories = $1" >short.input
    succeeds hmc_tm -f short.input
}

ends_as_whole() {
    succeeds hmc_tm
    same_results . ../whole
}

damage() {
    printf 'damage' | dd of="$1" bs=1 seek=50000 conv=notrunc status=none
}

# Stopping

# The calls of log for the noise and the momenta of a trajectory on 4^4 sites, and of a hot start.
readonly LOGS=$((128 * 12 + 256 * 4 * 4))

# A cold start draws nothing, and solves with no logarithm of note, so this is in trajectory $1.
in_trajectory() {
    echo "log $(($1 * LOGS + LOGS / 5)) $(($1 * LOGS + LOGS / 5))"
}

cold=('StartCondition = cold' 'ThermalisationSweeps = 2')

test_the_total_ends_a_chain_across_jobs() {
    two_chains 5
    echo 'Measurements = 2' >>hmc.input
    succeeds hmc_tm && succeeds hmc_tm
    same nstore_counter "$(<nstore_counter)" "1 4 conf.save"
    ends_as_whole
    local before
    before=$(fingerprint conf.* output.data)
    succeeds hmc_tm
    says 'complete with 5 trajectories'
    same "the chain" "$(fingerprint conf.* output.data)" "$before"
}

test_SIGUSR1_lets_the_trajectory_finish() {
    two_chains 4 "${cold[@]}" 'WriteCheckpoints = no'
    with_fault "usr1 $(in_trajectory 1)" succeeds hmc_tm
    says 'stops before trajectory 2, since it has received SIGUSR1'
    same nstore_counter "$(<nstore_counter)" "0 2 conf.save"
    ends_as_whole
}

test_SIGTERM_abandons_the_trajectory() {
    two_chains 4 "${cold[@]}" 'WriteCheckpoints = no' 'ReproduceRandomNumbers = yes'
    with_fault "term $(in_trajectory 1)" succeeds hmc_tm
    says 'stops before trajectory 1, since it has received SIGTERM'
    same nstore_counter "$(<nstore_counter)" "0 1 conf.save"
    ends_as_whole
}

test_a_signal_to_one_rank_stops_all() {
    needs_mpi
    chain_in . 100000 'WriteCheckpoints = no' 'NSave = 0'
    ranks=2 in_background
    await_lines 1
    kill -TERM "$(family_of "$job" | tail -n 1)"
    wait "$job"
    contains "$stdout.background" 'received SIGTERM'
    same nstore_counter "$(<nstore_counter)" "0 $(wc -l <output.data) conf.save"
}

test_a_signal_to_a_thread_of_a_library_is_seen() {
    chain_in . 4 "${cold[@]}"
    with_fault "thread $(in_trajectory 1)" succeeds hmc_tm
    says 'stops before trajectory 1, since it has received SIGTERM'
}

# One trajectory is made to take over two seconds, so the next cannot end within four.
test_no_trajectory_starts_that_cannot_finish() {
    two_chains 3 "${cold[@]}" 'WriteCheckpoints = no'
    input_from hmc.input 'MaxWallTime = 0:00:04' >limited.input
    with_fault "stall $(in_trajectory 0)" succeeds hmc_tm -f limited.input
    says 'stops before trajectory [01], since the time limit is near'
    ends_as_whole
}

test_a_trajectory_that_overruns_is_abandoned() {
    two_chains 3 "${cold[@]}"
    SLURM_JOB_END_TIME=$(($(date +%s) + 2)) with_fault "stall $(in_trajectory 0)" succeeds hmc_tm
    says 'stops before trajectory 0, since the time limit is near; it has made none'
    SLURM_JOB_END_TIME=$(($(date +%s) + 3600)) ends_as_whole
}

# The sanitizers see any leak of the build without MPI, but not those of MPI's handles.
test_memory_stays_flat() {
    needs_mpi
    chain_in . 100000 'T = 2' 'L = 2' 'NSave = 100'
    sed -i 's/CORRELATORS Frequency = 2/&0/' hmc.input
    in_background
    local lines peak=()
    for lines in 200 2200; do
        while is_alive "$job" && (($(lines_of_data) < lines)); do sleep 0.1; done
        peak+=("$(awk '$1 == "VmHWM:" { print $2 }' "/proc/$job/status")")
    done
    echo "# peak memory: ${peak[*]} kB" >&3
    # MPICH may lose 260 kB (doc/performance.md); one lost field a trajectory would add 3000.
    near "the peak in kB" "${peak[1]}" "${peak[0]}" 1024
}

# Two jobs

test_a_second_job_is_refused_until_the_first_is_dead() {
    chain_in . 100000
    in_background
    await_lines 1
    is_refused "another job is running in this folder \(process $job on " hmc_tm -o other
    [[ -z ${MPIEXEC-} ]] || ranks=2 is_refused 'another job is running' hmc_tm
    is_refused "another job is running in this folder \(process $job on " maxtwist check hmc.input
    kill_job
    same "the first job's status" "$job_status" 137
    succeeds maxtwist check hmc.input
    echo 'Measurements = 1' >>hmc.input
    succeeds hmc_tm
    [[ ! -e .hmc_tm.lock ]] || fail "the lock is left"
}

test_without_locks_the_first_job_gives_way() {
    chain_in . 100000 'NSave = 0'
    in_background
    await_lines 1
    kill -STOP "$job"
    echo 'Measurements = 0' >>hmc.input
    with_fault 'fail fcntl 1 1' succeeds hmc_tm
    kill -CONT "$job"
    ! wait "$job" || fail "the first job ended well"
    contains "$stdout.background" '^hmc_tm: error: '
}

# Lost and damaged files

# recovers_from COMMAND TRAJECTORY MESSAGE ASSIGNMENT...: the command is run after so many.
recovers_from() {
    rm -rf whole parts
    two_chains 7 "${@:4}"
    parts_until "$2"
    eval "$1"
    local before
    before=$(fingerprint .)
    succeeds maxtwist check hmc.input
    says "^warning: $3"
    same "the folder" "$(fingerprint .)" "$before"
    ends_as_whole
    says "^warning: $3"
    cd ..
}

test_a_lost_or_empty_counter_is_recovered() {
    recovers_from 'rm nstore_counter' 4 '.* no nstore_counter.* on conf.save, .* 4 on'
    recovers_from ': >nstore_counter' 5 'nstore_counter must be .* on conf.0001, .* 5 on'
    recovers_from 'rm nstore_counter' 4 '.* on conf.0002, ' 'NSave = 1' 'GaugeConfigWritePrecision = 32'
}

test_a_lost_counter_is_not_recovered_from_another_chain() {
    chain_in other 2 'Seed = 5' && run_chain other
    chain_in . 2 && succeeds hmc_tm
    rm nstore_counter && cp other/*.save .
    is_refused 'no nstore_counter. No other checkpoint .* such as' hmc_tm
}

test_a_lost_counter_is_noticed_under_another_stem() {
    chain_in . 2 'NSave = 0' && succeeds hmc_tm
    chain_in . 4 'NSave = 0' && rm nstore_counter
    stem=second refused_as_it_is 'has output.data but no nstore_counter.* -o output;'
    echo '0 2 conf.save' >nstore_counter && succeeds hmc_tm -o 'second job'
    rm nstore_counter
    stem=third refused_as_it_is 'has second job.data but no nstore_counter'
    succeeds hmc_tm -o 'second job'
    same nstore_counter "$(<nstore_counter)" "0 4 conf.save"
}

test_a_damaged_conf_save_is_made_again() {
    recovers_from 'damage conf.save' 2 '.*conf.save.*checksum.* on previous.save, .* 1 on'
    contains parts/conf.save.dropped damage
    recovers_from 'truncate -s 1000 conf.save' 6 '.* 5 on' 'ReproduceRandomNumbers = yes'
    recovers_from 'sed -i "s/<philox>11</<philox>12</" conf.save' 6 '.*is damaged.* 5 on' 'NSave = 0'
}

test_a_damaged_or_missing_configuration_is_made_again() {
    recovers_from 'damage conf.0001' 5 '.*conf.0001.* 4 on'
    contains parts/conf.0001.dropped damage
    recovers_from 'rm conf.0001 previous.save conf.save' 5 '.* on conf.0000, .* 3 on'
}

test_damaged_32_bit_checkpoints_are_made_again() {
    recovers_from 'damage conf.0001' 5 '.* 4 on' 'GaugeConfigWritePrecision = 32'
    recovers_from 'damage resume.00000005' 5 '.* 4 on' 'GaugeConfigWritePrecision = 32'
    same "the 64-bit links" "$(cd parts && echo resume.*)" resume.00000007
}

test_missing_64_bit_links_are_made_again() {
    recovers_from 'rm resume.00000005' 5 'resume.00000005 is missing.* previous.save, .* 4 on' \
        'GaugeConfigWritePrecision = 32'
    cd parts && rm resume.* previous.save
    succeeds hmc_tm
    says 'goes on from links rounded to 32 bits'
}

# refused_as_it_is MESSAGE [INPUT]: by the check too, with no promise of a recovery and no change to
# a file. $stem is for -o.
refused_as_it_is() {
    local before
    before=$(fingerprint .)
    is_refused "$1" maxtwist check ${stem:+-o "$stem"} "${2-hmc.input}"
    is_refused "$1" hmc_tm ${stem:+-o "$stem"} -f "${2-hmc.input}"
    same "the folder" "$(fingerprint .)" "$before"
    ! grep 'falls back' "$stdout" || fail "a recovery is announced"
}

test_a_counter_one_behind_needs_no_data_file() {
    two_chains 4 'NSave = 0'
    parts_until 3
    echo '0 1 conf.save' >nstore_counter
    stem=next refused_as_it_is "saved before trajectory 3.*'0 3 conf.save'"
    echo '0 2 conf.save' >nstore_counter
    sed 's/Beta = 5.6/Beta = 5.7/' hmc.input >other.input
    stem=next refused_as_it_is 'beta from 5.6 to 5.7' other.input
    stem=missing/next refused_as_it_is 'cannot write missing/next.data'
    succeeds maxtwist check -o next hmc.input
    succeeds hmc_tm -o next
    same "the trajectories" "$(cut -c 1-8 next.data)" 00000003
    same_fields conf.save ../whole/conf.save
}

test_a_chain_is_numbered_afresh_with_its_theory() {
    chain_in old 2 && run_chain old
    chain_in . 11 && cp old/conf.save .
    echo '0 10 conf.save' >nstore_counter
    sed 's/Beta = 5.6/Beta = 5.7/' hmc.input >other.input
    refused_as_it_is 'beta from 5.6 to 5.7' other.input
    succeeds hmc_tm
    says 'gives only its links'
}

test_only_the_same_input_makes_a_configuration_again() {
    two_chains 6
    parts_until 5
    rm conf.0001
    local change
    for change in 's/Steps1 = 5/Steps1 = 6/' 's/Seed = 11/Seed = 12/'; do
        sed "$change" hmc.input >other.input
        refused_as_it_is 'conf.0001.* cannot be made again from conf.save' other.input
    done
    ends_as_whole
}

test_a_lost_counter_does_not_lead_far_back() {
    chain_in . 6 'NSave = 1' && succeeds hmc_tm
    rm nstore_counter previous.save conf.000?
    refused_as_it_is 'no nstore_counter. No other checkpoint'
}

test_a_lost_counter_and_a_damaged_configuration_get_one_advice() {
    two_chains 6
    parts_until 5
    rm nstore_counter && damage conf.0001
    refused_as_it_is 'conf.0001 is damaged .* Move it away'
    rm conf.0001
    ends_as_whole
}

test_another_lattice_is_no_damage() {
    chain_in . 2 && succeeds hmc_tm
    chain_in . 3 'L = 6'
    refused_as_it_is "4x4x4x4.* the chain's extents"
}

test_each_dropped_file_is_kept() {
    chain_in . 3 && succeeds hmc_tm
    echo first >conf.0000 && succeeds hmc_tm
    echo second >conf.0000 && succeeds hmc_tm
    same "the dropped files" "$(cat conf.0000.dropped conf.0000.dropped.2)" $'first\nsecond'
}

test_a_gap_in_the_data_is_named() {
    chain_in . 4 && succeeds hmc_tm
    ! grep lacks "$stdout" || fail "a gap is seen in a new chain"
    sed -i '3,$d' output.data
    succeeds hmc_tm
    says '^warning: output.data lacks trajectories 2 to 3'
}

test_the_check_can_go_by_the_headers() {
    chain_in . 5 && succeeds hmc_tm
    rm nstore_counter
    succeeds maxtwist check --links skip hmc.input
    says 'falls back on conf.0001, .* 5 on'
    says 'the links are not verified'
    damage conf.0001
    succeeds maxtwist check --links skip hmc.input
    is_refused 'conf.0001 is damaged' maxtwist check --links read hmc.input
    truncate -s 50000 conf.0001
    is_refused 'conf.0001 is damaged' maxtwist check --links skip hmc.input
    is_refused "takes read or skip, not 'no'" maxtwist check --links no hmc.input
}

test_a_later_format_is_no_damage() {
    chain_in . 2 && succeeds hmc_tm
    sed -i 's/<chainVersion>1/<chainVersion>2/' conf.save
    is_refused 'format is version 2; use the later release' hmc_tm
}

test_a_file_size_limit_is_an_error() {
    two_chains 3
    parts_until 2
    # MPI's own shared memory would meet the limit too.
    (ulimit -f 100 && UCX_TLS=self is_refused 'conf.0000 is not saved' hmc_tm)
    same "the files" "$(echo conf.* .conf.*)" 'conf.save .conf.*'
    ends_as_whole
}

test_a_full_standard_output_is_an_error() {
    chain_in . 1
    ! "$BIN/hmc_tm" >/dev/full 2>"$stderr" || fail "the status is 0"
    contains "$stderr" 'cannot write to the standard output'
}

# second_rank_has FAULT MESSAGE: the first rank is sound, and must not be left waiting.
second_rank_has() {
    local status=0
    timeout 120 "$MPIEXEC" -n 1 "$BIN/hmc_tm" : -n 1 env "LD_PRELOAD=$BIN/../test/faults.so" \
        "FAULT=$1" "$BIN/hmc_tm" >"$stdout" 2>"$stderr" </dev/null || status=$?
    same "the status" "$status" 1
    same "the errors" "$(grep -cE "^hmc_tm: error: .*$2" "$stderr")" 1
}

test_an_error_on_one_rank_ends_all() {
    needs_mpi
    two_chains 2
    parts_until 1
    second_rank_has 'fail disk 1 999999' 'conf.save is not saved'
    second_rank_has 'fail log 1 999999' 'monomial DET'
    ends_as_whole
}

# Faults of the hardware

# The second attempt rounds otherwise, within the forces' tolerance of 1e-8.
is_nearly_whole() {
    near "the last plaquette" "$(awk 'END { print $2 }' output.data)" \
        "$(awk 'END { print $2 }' ../whole/output.data)" 1e-7
    same "the trajectories" "$(cut -c 1-8 output.data)" "$(cut -c 1-8 ../whole/output.data)"
}

test_a_passing_NaN_is_cured() {
    two_chains 3 "${cold[@]}" 'ReproduceRandomNumbers = yes'
    with_fault "fail $(in_trajectory 1)" succeeds hmc_tm
    says '^warning: trajectory 1: .*monomial DET is not finite.* repeated in full precision'
    is_nearly_whole
}

test_a_lasting_NaN_stops_the_thermalisation() {
    two_chains 3 "${cold[@]}"
    with_fault "fail log $((LOGS + LOGS / 5)) 999999" \
        is_refused 'trajectory 1: .*monomial DET .*conf_monomial_solve_fail.00000001.0000' hmc_tm
    same "the trajectories" "$(cut -c 1-8 output.data)" 00000000
    ends_as_whole
}

test_links_that_leave_the_group_are_read_again() {
    two_chains 2 "${cold[@]}"
    local write
    for ((write = 1; write < 100; write++)); do
        # Spoil them when the first checkpoint is complete.
        find . -type f ! -name hmc.input -delete
        with_fault "kill disk $write $write" launch hmc_tm 2>/dev/null || true
        [[ ! -e conf.save ]] || break
    done
    find . -type f ! -name hmc.input -delete
    with_fault "spoil disk $write $write" succeeds hmc_tm
    says '^warning: trajectory 1: 1 links are no longer in SU\(3\)'
    is_nearly_whole
}

test_links_that_leave_the_group_within_a_trajectory_are_seen() {
    two_chains 2 "${cold[@]}"
    with_fault "spoil $(in_trajectory 1)" succeeds hmc_tm
    says '^warning: trajectory 1: 1 links are no longer in SU\(3\)'
    is_nearly_whole
}

test_an_exploding_force_is_named() {
    chain_in . 1 'ThermalisationSweeps = 5'
    sed -i 's/Beta = 5.6/Beta = 1e200/' hmc.input
    is_refused 'trajectory 0: the force of monomial GAUGE is not finite' hmc_tm
    same nstore_counter "$(<nstore_counter)" "0 0 (none)"
}

test_a_failed_measurement_stops_the_chain() {
    chain_in . 1
    sed -i 's/SolverPrecision = 1e-16/& MaxSolverIterations = 2/' hmc.input
    is_refused 'trajectory 0: .*CORRELATORS.*MaxSolverIterations.*solve_fail.00000000.0000' hmc_tm
    same "the files" "$(echo conf.* onlinemeas*)" 'conf.* onlinemeas*'
}

# The sums over the correlator's slices are among the last of the run, and are found by bisection.
test_a_passing_NaN_in_a_measurement_is_cured() {
    two_chains 1 "${cold[@]}"
    local sum step
    for ((sum = 1 << 12, step = sum / 2; step > 0; step /= 2)); do
        find . -type f ! -name hmc.input -delete
        with_fault "fail ldexp $sum $sum" launch hmc_tm || true
        ! grep '^warning: CORRELATORS number 0 failed at first' "$stdout" || break
        if fault_struck; then ((sum += step)); else ((sum -= step)); fi
    done
    says '^warning: CORRELATORS number 0 failed at first'
    near "the correlator" "$(awk 'NR == 1 { print $4 }' onlinemeas.000000)" \
        "$(awk 'NR == 1 { print $4 }' ../whole/onlinemeas.000000)" 1e-4
}

test_a_flow_that_is_not_finite_is_not_written() {
    chain_in . 1
    echo 'BeginMeasurement GRADIENTFLOW StepSize = 1e200 EndMeasurement' >>hmc.input
    is_refused 'trajectory 0: GRADIENTFLOW number 0 is not finite' hmc_tm
    same "the files" "$(echo conf.* gradflow*)" 'conf.* gradflow*'
}

run_tests "$@"
