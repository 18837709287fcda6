#!/usr/bin/env bash
# The theory of an input: what hmc_tm and 'maxtwist check' say of it, and what they refuse.
# shellcheck source=test/programs.sh
source "$(dirname "$0")/programs.sh"

# action MONOMIAL...: write hmc.input with these beside the gauge action.
action() {
    cat >hmc.input <<'END'
T = 4  L = 2  ThetaT = 1  Kappa = 0.125  CSW = 1  InitialStoreCounter = readin  StartCondition = hot
BeginMonomial GAUGE Beta = 5.6 Timescale = 0 EndMonomial
BeginIntegrator NumberOfTimescales = 2 IntegrationSteps0 = 1 IntegrationSteps1 = 3 EndIntegrator
END
    printf 'BeginMonomial %s EndMonomial\n' "$@" >>hmc.input
}

# both_say PATTERN
both_say() {
    succeeds maxtwist check hmc.input && says "$1"
    succeeds hmc_tm && says "$1"
}

# both_refuse PATTERN, and change no file.
both_refuse() {
    local before
    before=$(fingerprint .)
    is_refused "$1" maxtwist check hmc.input
    is_refused "$1" hmc_tm
    same "the folder" "$(fingerprint .)" "$before"
}

afresh() {
    rm -f output.* nstore_counter
}

test_the_theory_is_printed() {
    action 'CLOVERDET Mu = 0.2 rho = 0.1' 'CLOVERDETRATIO 2KappaMu = 0.05 rho = 0 rho2 = 0.1'
    both_say '^theory: Nf = 2 twisted clover, kappa = 0.125, a mu = 0.2, csw = 1$'
    says '^theory: SU\(3\) with plaquettes, beta = 5.6$'
    contains output.para '^# theory: Nf = 2 twisted clover'
    afresh && action 'DETRATIO Mu2 = -0.3' 'DET Mu = 0.3' 'RAT Cmax = 4' 'RAT Cmin = 5' RATCOR
    both_say '^theory: Nf = 3 Wilson, kappa = 0.125$'
    afresh && action 'NDRAT MuBar = 0.3 EpsBar = 0.2' 'POLY Degree = 20 Mu = 1 Lmin = auto Lmax = auto'
    both_say '^theory: Nf = 1\+1 twisted mass, kappa = 0.125, a mubar = 0.3, a epsbar = 0.2$'
    says '^theory: Nf = 2 twisted mass, kappa = 0.125, a mu = 1$'
}

# is_partial MESSAGE THEORY MONOMIAL...
is_partial() {
    afresh && action "${@:3}"
    both_refuse "^[a-z_]+: error: hmc.input:[4-6]: .*$1.*AllowPartialDeterminants = yes"
    echo 'AllowPartialDeterminants = yes' >>hmc.input
    both_say "^theory: $2"
}

test_a_broken_chain_of_masses_is_refused() {
    is_partial 'DETRATIO leaves .* Nf = -2 .* a mu = 0.4' 'Nf = -2' \
        'DET Mu = 0.5' 'DETRATIO Mu = 0.1 Mu2 = 0.4'
    is_partial 'Nf = -2 .* rho = 0.2' '.*rho = 0.1' 'CLOVERDET rho = 0.1' 'CLOVERDETRATIO rho2 = 0.2'
    is_partial 'must end in .* rho = 0' '.*rho = 0.1' 'CLOVERDET rho = 0.1'
    is_partial 'Nf = -2 .* csw = 1.1' '.*csw = 1.1' \
        'CLOVERDET rho = 0.1' 'CLOVERDETRATIO CSW = 1.1 rho2 = 0.1'
}

test_rationals_that_do_not_add_up_are_refused() {
    is_partial 'factor 5 is in none' 'factors 6 to 11 of 12' 'RAT Cmax = 4' 'RAT Cmin = 6'
    is_partial 'factor 4 is in 2' 'factors 0 to 4' 'RAT Cmax = 4' 'RAT Cmin = 4'
    is_partial 'RATCOR: factor 0 is in none' 'the correction' RAT 'RATCOR StildeMax = 4'
    is_partial 'AddTrLog.* is in 0' 'factors 0 to 11 of 12 for' 'CLOVERRAT StildeMax = 5'
    is_partial 'AddTrLog.* is in 2' '.* and the trace-log' \
        'CLOVERRAT StildeMax = 5 Cmax = 4 AddTrLog = yes' 'CLOVERRAT StildeMax = 5 Cmin = 5 AddTrLog = yes'
}

test_timescales_must_exist_and_have_steps() {
    action 'DET Timescale = 2'
    both_refuse 'hmc.input:4: DET is on timescale 2'
    action DET && sed -i 's/IntegrationSteps0 = 1//' hmc.input
    both_refuse 'hmc.input:3: timescale 0 has no steps'
}

test_singular_even_sites_are_refused() {
    action 'NDRAT 2KappaMuBar = 0.75 2KappaEpsBar = 1.25'
    both_refuse 'hmc.input:4: NDRAT cannot be inverted on the even sites'
}

test_a_chain_keeps_its_theory() {
    action 'CLOVERDET Mu = 0.2' 'NDRAT MuBar = 0.3 EpsBar = 0.2'
    succeeds hmc_tm
    local input change
    input=$(<hmc.input)
    for change in 's/5.6/5.7/ beta from 5.6 to 5.7\.' 's/Kappa.=.0.125/Kappa=0.12/ kappa from 0.125 to 0.12' \
        's/Mu.=.0.2/Mu=0.21/ a mu from 0.2 to 0.21\.' 's/CSW.=.1/CSW=1.5/ csw from 1 to 1.5\.' \
        's/EpsBar.=.0.2/EpsBar=0.1/ a epsbar from 0.2 to 0.1\.' 's/ThetaT.=.1// ThetaT from 1 to 0\.' \
        '/NDRAT/d the quarks from \(Nf = 2 .*; Nf = 1\+1 .*\) to \(Nf = 2 [^;]*\)'; do
        sed "${change%% *}" <<<"$input" >hmc.input
        both_refuse "changes the chain's theory: ${change#* }.*AllowActionChange = yes"
    done
    echo 'AllowActionChange = yes' >>hmc.input
    both_say 'the theory changes: the quarks'
    contains history_hmc_tm '^# before trajectory 1 the theory changes'
    sed -i /AllowActionChange/d hmc.input
    succeeds hmc_tm
    ! grep changes "$stdout" || fail "the change is noted again"
}

test_a_correction_may_be_gained_but_not_lost() {
    action RAT && succeeds hmc_tm
    action RAT RATCOR
    both_say 'the splitting .* changes'
    action RAT
    both_refuse 'without its correction in Nf = 1 Wilson.*AllowActionChange = yes'
    echo 'AllowActionChange = yes' >>hmc.input
    both_say 'the theory changes: a rational'
}

test_another_algorithm_is_logged() {
    action 'DET Mu = 0.2'
    succeeds hmc_tm
    action 'DET Mu = 0.9 Solver = bicgstab' 'DETRATIO 2KappaMu = -0.05 Mu2 = 0.9'
    sed -i 's/Steps1 = 3/Steps1 = 4/' hmc.input
    both_say 'the splitting .* changes from \[\(0.125, 0.05, 0\)\] to '
    contains output.para '^# before trajectory 1 the integrator changes from .* 3 x 2MN .* to .* 4 x 2MN'
    contains output.para '^# before trajectory 1 the solvers change from .* to .*BiCGstab'
}

test_a_checkpoint_of_version_1_knows_its_theory() {
    cp "$TOP/test/data/checkpoint-v1-philox.lime" conf.save
    echo '0 3 conf.save' >nstore_counter
    hmc_input 'T = 2' 'L = 2' 'Mu = 0.3'
    both_refuse 'a mu from 0.2 to 0.3'
}

# A configuration that is converted has lost its record of the chain, as have those of tmLQCD.
test_a_checkpoint_without_an_action_is_continued() {
    action DET && succeeds hmc_tm
    succeeds maxtwist convert --to nersc conf.save links
    echo '0 1 links' >nstore_counter
    action 'DET Mu = 0.1'
    both_say 'resumes from links'
}

test_what_cannot_run_is_refused_before_any_work() {
    : >hmc.input
    both_refuse 'hmc.input:1: the file is empty'
    hmc_input 'T = 5'
    both_refuse 'T = 5 is odd.* such as 6'
    hmc_input && echo 'BeginMeasurement POLYAKOVLOOP Frequency = 0 EndMeasurement' >>hmc.input
    both_refuse 'Frequency: .* out of range; allowed: an integer from 1'
    hmc_input 'NrXProcs = 3'
    both_refuse 'NrXProcs = 3.* set 1, 1 and 1'
    hmc_input 'T = 1024' 'L = 512'
    both_refuse 'the lattice is too large: .* use [0-9]+ ranks'
    [[ -z ${MPIEXEC-} ]] || ranks=2 is_refused 'each of 2 ranks would need' hmc_tm
    hmc_input && head -c 1100000 /dev/zero | tr '\0' '#' >>hmc.input
    both_refuse 'over 1 MB'
    is_refused 'over 1 MB' hmc_tm -f /dev/zero
}

test_check_looks_at_the_folder() {
    hmc_input 'StartCondition = continue' 'GaugeConfigInputFile = missing'
    both_refuse 'cannot read missing'
    action 'POLY Degree = 20 RootsFile = roots'
    both_refuse 'cannot read roots'
    trajectories 3
    hmc_input 'InitialStoreCounter = 0'
    both_refuse 'holds a chain'
    hmc_input 'L = 6'
    both_refuse 'conf.0000.* 4x4x4x4'
    hmc_input && touch conf.0001
    both_refuse 'would overwrite conf.0001'
    rm conf.0001
    local next
    for next in 1 4; do
        echo "1 $next conf.save" >nstore_counter
        both_refuse 'conf.save was saved before trajectory 2'
    done
}

test_check_looks_at_the_files_of_invert() {
    printf 'T = 4  L = 6\nBeginOperator TMWILSON Kappa = 0.1 Solver = cgmms\nExtraMasses = list\nEndOperator' >in
    is_refused 'ExtraMasses is neither' maxtwist check in
    echo 0.1 >list
    succeeds maxtwist check in
    says '^warning: .* conf.0000, is not here'
    is_refused 'cannot write missing/log.para' maxtwist check -o missing/log in
    trajectories 3
    is_refused 'conf.0000: it is 4x4x4x4, the run is 6x6x6x4' maxtwist check in
    succeeds maxtwist convert conf.0000 links --to nersc && mv links conf.0000
    is_refused 'conf.0000: it is 4x4x4x4, the run is 6x6x6x4' maxtwist check --links skip in
}

test_check_knows_a_build_without_CUDA() {
    unset MAXTWIST_ARCH
    hmc_input 'Device = gpu' 'Measurements = 0'
    if launch hmc_tm || ! grep -q 'build has no CUDA' "$stderr"; then
        succeeds maxtwist check hmc.input
    else
        both_refuse 'this build has no CUDA'
    fi
}

test_check_takes_any_size_and_names_ranks_that_would_do() {
    hmc_input 'T = 192' 'L = 96'
    is_refused 'use [0-9]+ ranks' maxtwist check --memory 2 hmc.input
    local enough
    enough=$(sed -E 's/.*use ([0-9]+) ranks.*/\1/' "$stderr")
    succeeds maxtwist check --memory 2 --ranks "$enough" hmc.input
    says '^lattice 96x96x96x192 on a [0-9x]+ process grid'
    near "the memory" "$(awk '/^memory per rank/ { print $5 }' "$stdout")" 1.5 0.5
    is_refused '1000 ranks cannot share' maxtwist check --ranks 1000 hmc.input
    hmc_input 'T = 4096' 'L = 2048'
    is_refused 'use 1073741824, ' maxtwist check --ranks 2147483647 hmc.input
    is_refused "--ranks takes a positive whole number, not '0'" maxtwist check --ranks 0 hmc.input
    same "the folder" "$(listing)" hmc.input
}

test_check_counts_the_forces_that_a_run_makes() {
    local scheme counted
    for scheme in LEAPFROG 2MN 2MNPOSITION 2MNFG OMF4; do
        afresh && action DET
        sed -i "s/EndIntegrator/Type1 = $scheme Type0 = 2MNFG &/" hmc.input
        succeeds maxtwist check hmc.input
        counted=$(awk '/, on timescale/ { print $1 }' "$stdout")
        succeeds hmc_tm
        same "the forces of $scheme" "$(grep -E '[01] [A-Z]+: force' "$stdout" |
            sed -E 's/.* ([0-9]+) +([01]) [A-Z]+: force.*/\2 \1/' | sort | cut -d ' ' -f 2)" "$counted"
    done
}

test_check_passes_every_sample() {
    local sample name
    for sample in "$TOP"/sample-input/*; do
        name=$(basename "$sample" .input) && name=${name%%-*}
        succeeds maxtwist check "$sample"
        says "^${name/hmc/hmc_tm} would start"
    done
}

test_an_input_as_people_type_it_gives_the_same_chain() {
    mkdir clean 'é t'
    (cd clean && trajectories 1)
    cp clean/conf.save 'é t/début conf'
    (cd clean && rm output.data nstore_counter && trajectories 2 'Mu = 0.5' \
        'StartCondition = restart' 'GaugeConfigInputFile = conf.save')
    hmc_input 'Measurements = 2e0' 'Mu = .5' 'UseRelativePrecision = true' 'CGMaxIter = 9' \
        'BCGstabMaxIter = 9' 'SaveRanluxState = yes' 'EnableLowmem = no' 'StartCondition = restart'
    {
        printf '\xef\xbb\xbf'
        sed 's/1e-16/1d-16/; s/ = /\t=\t/g; s/^/ \t/; s/$/\r/' hmc.input | tr '[:lower:]' '[:upper:]'
        printf 'gaugeconfiginputfile = é t/début conf'
    } >'mon entrée'
    succeeds hmc_tm -f 'mon entrée'
    same "the notes on old keys" "$(grep -c 'note: .* is obsolete' "$stdout")" 4
    same_fields conf.save clean/conf.save
}

test_slips_name_their_line_and_cause() {
    hmc_input 'Kappa = 0,15'
    both_refuse 'hmc.input:1: Kappa: .* has a comma'
    hmc_input 'Kappa = 0.15x'
    both_refuse 'hmc.input:1: Kappa: .* more text after the number'
    hmc_input 'MaxWallTime = 12:30'
    both_refuse 'hmc.input:1: MaxWallTime: .* such as 12:30:00'
    hmc_input && sed -i '$d' hmc.input
    both_refuse 'hmc.input:[0-9]+: the BeginIntegrator of line [0-9]+ is still open'
}

run_tests "$@"
