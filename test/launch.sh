#!/bin/sh
# Usage: launch.sh MPIEXEC PROGRAM
# Runs one unit test: those named below on four ranks, unless MPIEXEC is empty; others by themselves.
set -eu
mpiexec=$1
shift

# Open MPI otherwise refuses to run as root, or with more ranks than processors.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

case $1 in
*/check_ranks | */check_spi | */check_transport)
    # Idle threads must leave the processors to the others.
    export OMP_WAIT_POLICY=passive
    # shellcheck disable=SC2086 # MPIEXEC may carry options
    exec ${mpiexec:+$mpiexec -n 4} "$@" ${mpiexec:+--all-ranks}
    ;;
*) exec "$@" ;;
esac
