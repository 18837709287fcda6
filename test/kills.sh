#!/usr/bin/env bash
# hmc_tm is killed at any instant, and the same command still gives the uninterrupted chain.
# KILLS and SEED in the environment ask for a longer or another series.
# shellcheck source=test/chains.sh
source "$(dirname "$0")/chains.sh"

# Each chain takes the next of these.
variants=('Seed = 12' 'GaugeConfigWritePrecision = 32' 'ReproduceRandomNumbers = yes'
    'WriteCheckpoints = no' 'NSave = 1' 'NSave = 0')

choose_ranks() {
    local grids=('' '' 'NrXProcs = 2')
    local choice=$((RANDOM % 3))
    ranks=''
    [[ -z ${MPIEXEC-} ]] || ((choice == 0)) || ranks=2
    sed -i '/^NrXProcs/d' hmc.input
    [[ -z $ranks ]] || echo "${grids[choice]}" >>hmc.input
}

# kill_until_complete MICROSECONDS: each job dies within that time of its start, or of one of its
# first trajectories. Adds to $killed.
kill_until_complete() {
    local delay lines ranks
    while true; do
        choose_ranks
        lines=$(($(lines_of_data) + RANDOM % 2 + 1))
        delay=$((RANDOM * $1 / 32768))
        in_background
        ((RANDOM % 5 == 0)) || await_lines "$lines"
        sleep "${delay}e-6"
        kill_job
        ((job_status != 0)) || return 0
        ((job_status == 137)) || fail "a job ended with $job_status: $(<"$stdout.background")"
        killed=$((killed + 1))
    done
}

# random_kills COUNT LENGTH ASSIGNMENT...
random_kills() {
    local killed=0 chains=0 step
    RANDOM=${SEED:-1}
    while ((killed < $1)); do
        rm -rf whole parts
        chain_in whole "$2" "${variants[chains++ % ${#variants[@]}]}" "${@:3}"
        cp -r whole parts
        run_chain whole
        step=$(awk '{ t += $NF } END { printf "%d", 1.5e6 * t / NR }' whole/output.data)
        cd parts
        kill_until_complete "$step"
        cd ..
        same_results parts whole
    done
    echo "# $killed kills in $chains chains" >&3
}

test_random_kills_with_changing_ranks() {
    random_kills "${KILLS:-10}" 9
}

test_random_kills_while_a_device_runs_ahead() {
    MAXTWIST_ARCH=emulated random_kills "${KILLS:-4}" 5 'T = 2' 'L = 2'
}

# at_each_write COMMAND FIRST LAST ASSIGNMENT...: COMMAND N takes a chain from trajectory FIRST towards
# LAST, with a fault in its write number N. The next job must put that right.
at_each_write() {
    chain_in start "$2" 'T = 2' 'L = 2' "${@:4}"
    (($2 == 0)) || run_chain start
    from_start "$1" "${@:3}"
}

# from_start COMMAND LAST ASSIGNMENT...: the same, for whatever the folder 'start' holds.
from_start() {
    local number
    chain_in whole "$2" 'T = 2' 'L = 2' "${@:3}" && run_chain whole
    cp whole/hmc.input start
    for ((number = 1; ; number++)); do
        echo "write $number"
        rm -rf parts && cp -a start parts
        (cd parts && "$1" "$number")
        fault_struck || break
        (cd parts && succeeds maxtwist check --links skip hmc.input)
        run_chain parts
        same_results parts whole
    done
    ((number > 15)) || fail "there were only $number writes"
}

killed_in_write() {
    with_fault "kill disk $1 $1" launch hmc_tm 2>/dev/null || fault_struck
}

# From that write on, nothing can be written.
disk_fills_in_write() {
    if with_fault "fail disk $1 999999" launch hmc_tm; then
        ! fault_struck || fail "a failed write went unnoticed"
        return
    fi
    same "the errors" "$(grep -ciE '^hmc_tm: error: .*(no space|part of the data)' "$stderr")" 1
    same "the drafts" "$(find . -name '*.tmp')" ""
    "$BIN/maxtwist" info conf.* previous.save >/dev/null
    same "the whole lines" "$(grep -c '' output.data)" "$(wc -l <output.data)"
}

test_a_kill_in_each_write() {
    at_each_write killed_in_write 3 4 'NSave = 0'
}

test_a_kill_in_each_write_of_a_kept_32_bit_file() {
    at_each_write killed_in_write 2 3 'GaugeConfigWritePrecision = 32'
}

# Its first checkpoint takes the name of its start.
test_a_kill_in_each_write_of_a_new_chain() {
    chain_in other 1 'T = 2' 'L = 2' 'Seed = 5' && run_chain other
    mkdir whole start && cp other/conf.save whole && cp other/conf.save start
    at_each_write killed_in_write 0 1 'StartCondition = continue' 'GaugeConfigInputFile = conf.save'
}

# The number in its counter is below the file's own, so the file must not pass for a later checkpoint.
test_a_kill_in_each_write_of_a_chain_numbered_afresh() {
    chain_in other 3 'T = 2' 'L = 2' 'Seed = 5' 'NSave = 0' && run_chain other
    mkdir start && cp other/conf.save start && echo '0 2 conf.save' >start/nstore_counter
    cp -r start whole
    from_start killed_in_write 3 'NSave = 0'
}

test_a_full_disk_in_each_write() {
    at_each_write disk_fills_in_write 2 3
}

# The second job's first checkpoint fails while the next trajectory runs.
test_a_failure_in_the_background_stops_the_chain() {
    export MAXTWIST_ARCH=emulated
    chain_in whole 4 'T = 2' 'L = 2' && run_chain whole
    chain_in parts 1 'T = 2' 'L = 2' && run_chain parts
    cp whole/hmc.input parts
    mkdir parts/.conf.save.tmp
    (cd parts && is_refused 'conf.save is not saved' hmc_tm)
    same "the trajectories" "$(cut -c 1-8 parts/output.data)" "$(seq -f %08g 0 1)"
    rmdir parts/.conf.save.tmp
    run_chain parts
    same_results parts whole
}

run_tests "$@"
