#!/usr/bin/env bash
# The choice of transport, and shared memory that is scarce.
# shellcheck source=test/programs.sh
source "$(dirname "$0")/programs.sh"

unset MAXTWIST_ARCH MAXTWIST_TRANSPORT

test_a_transport_that_does_not_exist_is_refused() {
    hmc_input
    MAXTWIST_TRANSPORT=tcp is_refused "MAXTWIST_TRANSPORT is 'tcp'; choose one of mpi shm spi" hmc_tm
    MAXTWIST_TRANSPORT=spi is_refused 'asks for spi, but this build has none' hmc_tm
    same "the folder" "$(listing)" hmc.input
}

# in_folder NAME ASSIGNMENT...: one trajectory there.
in_folder() {
    mkdir "$1"
    cd "$1"
    trajectories 1 "${@:2}"
    cd ..
}

test_each_transport_is_named_and_gives_the_same_chain() {
    needs_mpi
    in_folder one
    ranks=2 in_folder default
    says '^halos go by shared memory$'
    MAXTWIST_TRANSPORT=MPI ranks=2 in_folder mpi
    says '^halos go by MPI$'
    same_fields default/conf.save one/conf.save
    same_fields mpi/conf.save one/conf.save
}

test_a_device_gives_the_same_chain_by_each_transport() {
    needs_mpi
    export MAXTWIST_ARCH=emulated
    in_folder one
    MAXTWIST_CUDA_MPI=no ranks=2 in_folder host
    says '^halos go through the host by MPI$'
    MAXTWIST_CUDA_MPI=yes ranks=2 in_folder direct
    says '^halos go straight through'
    MAXTWIST_CUDA_MPI=yes MAXTWIST_TRANSPORT=shm ranks=2 in_folder shm
    says '^halos go through the host by shared memory$'
    for way in host direct shm; do
        same_fields "$way/conf.save" one/conf.save
    done
}

test_all_ranks_follow_the_first() {
    needs_mpi
    hmc_input 'Measurements = 1'
    MPIEXEC="$MPIEXEC -n 1 env MAXTWIST_TRANSPORT=mpi $BIN/hmc_tm :" ranks=1 succeeds hmc_tm
    says '^halos go by MPI$'
}

# From now on jobs have a /dev/shm of their own, of that size. What they leave there is listed.
with_own_shm() {
    unshare --mount mount -t tmpfs none /dev/shm 2>/dev/null || skip nothing can be mounted
    # shellcheck disable=SC2016 # for the launcher to expand
    printf '%s\n' "mount -t tmpfs -o size=$1 none /dev/shm" '"$@"' 'status=$?' \
        "ls -A /dev/shm >$PWD/left" 'exit $status' >launcher
    MPIEXEC="unshare --mount sh $PWD/launcher $MPIEXEC"
}

# Each of the rectangle's halos has 38 MB on the two ranks together.
test_halos_that_do_not_fit_a_containers_shared_memory_go_by_mpi() {
    needs_mpi
    with_own_shm 64m
    printf '%s\n' 'T = 2' 'LX = 64' 'LY = 32' 'LZ = 32' 'NrXProcs = 1' 'NrYProcs = 1' 'NrZProcs = 1' \
        'StartCondition = hot' 'Measurements = 1' 'BeginMonomial GAUGE' 'Type = Iwasaki' \
        'Beta = 1.9  Timescale = 0' 'EndMonomial' 'BeginIntegrator' 'NumberOfTimescales = 1' 'Type0 = LEAPFROG' \
        'IntegrationSteps0 = 1' 'Tau = 0.01' 'EndIntegrator' >hmc.input
    ranks=2 succeeds hmc_tm
    says '^halos go by shared memory$'
    mkdir one
    cd one
    succeeds hmc_tm -f ../hmc.input
    same_fields conf.save ../conf.save
}

ranks_in_this_folder() {
    local process
    for process in /proc/[0-9]*; do
        [[ ! $process/cwd -ef . || ! $process/exe -ef $BIN/hmc_tm ]] || echo "${process#/proc/}"
    done
}

# The segments that MPI makes for its own messages are not ours to remove.
test_a_killed_job_leaves_no_shared_memory_behind() {
    needs_mpi
    with_own_shm 1g
    hmc_input 'Measurements = 1000000'
    ranks=2 launch hmc_tm &
    local waited=0
    until [[ -s output.data ]] || ((++waited > 1000)); do sleep 0.1; done
    says '^halos go by shared memory$'
    kill -KILL "$(ranks_in_this_folder | tail -n 1)"
    ! wait $! || fail "the job survived"
    same "what is left" "$(grep -v '^ucx_\|^sm_segment\|^vader_segment' left || true)" ''
}

test_the_benchmark_times_the_halos_on_several_ranks() {
    needs_mpi
    input_from "$TOP/sample-input/benchmark.input" 'T = 4' 'L = 4' >benchmark.input
    ranks=2 succeeds benchmark
    same "the rows with three times" "$(grep -A 3 '^us a hop' "$stdout" |
        awk 'NR > 1 && $2 > 0 && $3 > 0 && $4 > 0 { print $1 }' | paste -sd ' ')" 'double single 16-bit'
    says '^an exchange has a latency of [0-9.]+ us'
    says '^a global sum takes [0-9.]+ us'
}

run_tests "$@"
