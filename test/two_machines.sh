#!/usr/bin/env bash
# The programs in BIN, which run the lanes SET and may be emulated, against those in NATIVE_BIN.
# shellcheck source=test/inversions.sh
source "$(dirname "${BASH_SOURCE[0]}")/inversions.sh"

NATIVE_BIN=$(readlink -f "${NATIVE_BIN:?must name the folder of the other programs}")
readonly SMALL=('T = 2' 'L = 2' 'NSave = 0')

# on native|foreign PROGRAM ARGUMENT...
on() {
    if [[ $1 == native ]]; then
        "$NATIVE_BIN/$2" "${@:3}" >"$stdout" 2>"$stderr" || fail "'$*' ended with status $?"
    else
        succeeds "${@:2}"
    fi
}

# near_column WHAT COLUMN FILE OTHER-FILE TOLERANCE: of the last lines.
near_column() {
    near "$1" "$(awk -v c="$2" 'END { print $c }' "$3")" "$(awk -v c="$2" 'END { print $c }' "$4")" "$5"
}

# Each solve is exact to 1e-12. H is about 1e4, and the plaquette is printed to 1e-12.
test_a_trajectory_with_clover_and_rectangles_is_the_same_to_rounding() {
    local machine
    for machine in native foreign; do
        mkdir $machine && cd $machine
        hmc_input 'Measurements = 1' 'ThermalisationSweeps = 1' 'Kappa = 0.12'
        sed -i -E 's/Wilson  Beta = 5.6/Iwasaki  Beta = 2/; s/Monomial DET/Monomial CLOVERDET CSW = 1.2/
            s/Precision = 1e-[0-9]+/Precision = 1e-24/g; s/Steps1 = 5/Steps1 = 2  Tau = 0.2/' hmc.input
        on $machine hmc_tm
        cd ..
    done
    says "maxtwist [0-9.]+, $SET, 1 rank"
    near_column "the plaquette" 2 {foreign,native}/output.data 2e-12
    near_column dH 3 {foreign,native}/output.data 1e-9
}

# chain FOLDER GENERATOR MACHINE...: a trajectory on each machine in turn.
chain() {
    local machine
    mkdir "$1" && cd "$1"
    hmc_input "${SMALL[@]}" 'Measurements = 1' 'ThermalisationSweeps = 3' "ReproduceRandomNumbers = $2"
    for machine in "${@:3}"; do
        on "$machine" hmc_tm
    done
    says 'resumes from conf.save at trajectory 2'
    cd ..
}

# The forces are solved to 1e-8. Other random numbers would move the plaquette by 1e-2.
test_a_chain_goes_there_and_back_with_each_generator() {
    local ranlux
    for ranlux in no yes; do
        chain "stays.$ranlux" $ranlux native native native
        chain "travels.$ranlux" $ranlux native foreign native
        near_column "the plaquette" 2 {travels,stays}".$ranlux/output.data" 1e-7
    done
}

test_the_stored_files_open() {
    "$TOP/test/restart.sh" test_a_checkpoint_of_version_1_resumes_with_{Philox,RANLUX}
    "$TOP/test/invert.sh" test_a_file_of_the_first_release_is_recognised
}

test_links_go_there_and_back_in_each_format() {
    local format way
    hmc_input 'Measurements = 1' 'NSave = 0'
    on native hmc_tm
    for format in ildg chroma nersc openqcd; do
        for way in native:foreign foreign:native; do
            on "${way%:*}" maxtwist convert conf.save sent --to $format --force
            on "${way#*:}" maxtwist convert sent received --to ildg --force
            same_fields received conf.save
        done
    done
}

# The residual is 1e-10 of the source, and the twisted mass keeps the inverse below 10.
test_a_propagator_is_the_same_and_is_recognised() {
    local machine file=source.0000.00.00.inverted
    hmc_input 'Measurements = 1' 'NSave = 0'
    on native hmc_tm
    mv conf.save conf.0000
    invert_input 'Indices = 0' 'Mu = 0.4  PropagatorPrecision = 64'
    for machine in native:foreign foreign:native; do
        on "${machine%:*}" invert
        on "${machine#*:}" invert
        says 'is there already'
        mv $file "${machine%:*}"
    done
    near "the largest difference" "$(largest_difference native foreign)" 0 2e-9
}

run_tests "$@"
