#!/usr/bin/env bash
# How the programs are started: options, environment and process grid.
# shellcheck source=test/programs.sh
source "$(dirname "$0")/programs.sh"

programs=(hmc_tm invert benchmark)

test_help_and_version_need_no_input() {
    local program option
    for program in "${programs[@]}"; do
        for option in -h --help '-?'; do
            succeeds "$program" "$option"
            says "^Usage: $program "
        done
        for option in -V --version; do
            succeeds "$program" "$option"
            says "^$program \(maxtwist\) [0-9]+\.[0-9]+"
        done
    done
    same "the folder" "$(listing)" ""
}

test_bad_arguments_are_named() {
    hmc_input
    is_refused 'unknown option -x' hmc_tm -x
    is_refused 'unknown option --input' hmc_tm --input
    is_refused '-f needs a value' hmc_tm -f
    is_refused "'hmc.input' is not an option; name the input with -f" hmc_tm hmc.input
    same "the folder" "$(listing)" hmc.input
}

test_a_missing_input_is_named() {
    local program
    for program in "${programs[@]}"; do
        is_refused "cannot read ${program%_tm}.input: No such file" "$program"
    done
    is_refused 'cannot read other.input' hmc_tm -f other.input
}

test_an_input_error_names_the_line_and_a_remedy() {
    printf 'T = 4\nKapa = 0.15\n' >typo.input
    is_refused "typo.input:2: unknown key 'Kapa' \(did you mean Kappa\?\)" hmc_tm -f typo.input
    same "the folder" "$(listing)" typo.input
}

test_the_options_of_tmLQCD_act() {
    hmc_input 'Measurements = 1'
    mv hmc.input 'my run.input'
    succeeds hmc_tm -f 'my run.input' -o 'my run' -m 1 -v
    says 'Seed = 11'
    contains 'my run.data' '^00000000 0\.'
    contains 'my run.para' 'Measurements = 1,'
    same "the files of the default stem" "$(find . -name 'output.*')" ""
}

test_the_screen_has_a_line_for_each_trajectory() {
    trajectories 3
    same "the plaquettes shown" "$(awk '/accepted|rejected/ { print $2 }' "$stdout")" \
        "$(awk '{ print $2 }' output.data)"
    says 'where the time went'
    trajectories 1 'DebugLevel = 0'
    same "the screen" "$(<"$stdout")" ""
}

test_the_environment_chooses_the_instruction_set() {
    hmc_input 'Measurements = 1'
    MAXTWIST_ARCH=z80 is_refused "MAXTWIST_ARCH is 'z80'; choose one of generic" hmc_tm
    MAXTWIST_ARCH=generic succeeds hmc_tm
    says ', generic, '
}

test_an_impossible_grid_is_refused() {
    hmc_input 'NrXProcs = 2'
    is_refused 'NrXProcs = 2.* 4x4x4x4 lattice into 1 equal box' hmc_tm
    same "the folder" "$(listing)" hmc.input
}

test_an_impossible_grid_gives_one_message_on_many_ranks() {
    needs_mpi
    hmc_input
    ranks=3 is_refused '3 ranks cannot share the 4x4x4x4 lattice.*use 2' hmc_tm
    hmc_input 'NrXProcs = 4'
    ranks=2 is_refused 'NrXProcs = 4.* into 2 equal boxes' hmc_tm
    same "the folder" "$(listing)" hmc.input
}

run_tests "$@"
