#!/usr/bin/env bash
# Rational and polynomial monomials in hmc_tm: their input, their intervals and their roots.
# shellcheck source=test/programs.sh
source "$(dirname "$0")/programs.sh"

# action 'GENERAL ASSIGNMENTS' 'TYPE ASSIGNMENTS'...: write hmc.input. From random links, the
# doublet's spectrum is near [0.2, 2.6], and its lower end then falls.
action() {
    {
        echo 'T = 4 L = 4 ThetaT = 1 UseRelativePrecision = yes Seed = 5 NSave = 0'
        echo 'Kappa = 0.15 CSW = 1 MuBar = 0.5 EpsBar = 0.2'
        echo "InitialStoreCounter = readin StartCondition = hot $1"
        echo 'BeginMonomial GAUGE Beta = 5.6 Timescale = 0 EndMonomial'
        printf 'BeginMonomial %s EndMonomial\n' "${@:2}"
        echo 'BeginIntegrator NumberOfTimescales = 2 IntegrationSteps0 = 2 IntegrationSteps1 = 6'
        echo EndIntegrator
    } >hmc.input
}

precise='ForcePrecision = 1e-18 AcceptancePrecision = 1e-22'
narrow="StildeMin = 0.15 StildeMax = 3 DegreeOfRational = 4 $precise"
automatic="StildeMin = auto StildeMax = auto DegreeOfRational = 4 $precise"

# is_bad MESSAGE 'TYPE ASSIGNMENTS'...
is_bad() {
    action '' "${@:2}"
    is_refused "$1" hmc_tm
    same "the folder" "$(find . -type f ! -name 'roots*' -printf '%f')" hmc.input
}

test_rationals_that_are_no_whole_flavours_are_refused() {
    is_bad 'factor 6 is in none' 'NDRAT Cmax = 5' 'NDRAT Cmin = 7'
    is_bad 'factor 0 is in 1 .* but factor 5 is in 2' 'RAT Cmax = 5' 'RAT Cmin = 5'
    is_bad 'factor 6 is in none' 'NDRAT Cmax = 5' 'NDRAT Cmin = 6 StildeMax = 4'
    is_bad 'input:6: NDRATCOR: factor 0 is in none' NDRAT 'NDRATCOR DegreeOfRational = 11'
    is_bad 'AddTrLog = yes. must be in 1 .* but is in 0' NDCLOVERRAT
    is_bad 'but is in 2' 'CLOVERRAT AddTrLog = yes Cmax = 5' 'CLOVERRAT AddTrLog = yes Cmin = 6'
    is_bad 'there are 2 corrections' RAT RATCOR RATCOR
    is_bad 'Cmin <= Cmax <= 7' 'RAT DegreeOfRational = 8 Cmax = 11'
    is_bad 'StildeMin = 4 must be below StildeMax = 3' 'RAT StildeMin = 4'
    is_bad 'DegreeOfRational.* 48' 'RAT DegreeOfRational = 1000'
    is_bad "write 'Degree = 124'" POLY
    is_bad 'cannot be auto' 'POLY Degree = 2 Lmin = auto RootsFile = roots'
}

test_a_spectrum_that_leaves_its_interval_stops_the_chain_until_that_is_widened() {
    action 'Measurements = 20 WriteCheckpoints = no' "NDRAT $narrow"
    is_refused "outside its interval \[0.15, 3\]. Write 'StildeMin = 0.0[0-9]+' and 'StildeMax = 3'" hmc_tm
    local made advice
    made=$(wc -l <output.data)
    advice=$(grep -oE 'StildeMin = [0-9.]+' "$stderr")
    ((made > 0 && made < 20)) || fail "it stopped after $made trajectories"
    same nstore_counter "$(<nstore_counter)" "0 $made conf.save"

    is_refused "before trajectory $made the spectrum" hmc_tm
    action 'Measurements = 1' "NDRAT $narrow $advice"
    succeeds hmc_tm
    same "the number of trajectories" "$(wc -l <output.data)" $((made + 1))
}

test_a_polynomial_is_guarded_at_its_upper_end_too() {
    action '' 'POLY Degree = 8 Lmin = 0.01 Lmax = 1'
    is_refused "before trajectory 0 .* 'Lmin = 0.01' and 'Lmax = [0-9.]+'" hmc_tm
}

test_a_correction_or_thermalisation_lets_the_chain_go_on() {
    action 'Measurements = 4' "NDRAT $narrow" "NDRATCOR $narrow"
    succeeds hmc_tm
    same "the number of notes" "$(grep -c 'note: .* a correction keeps it exact' "$stdout")" 1
    rm output.data nstore_counter
    action 'Measurements = 5 ThermalisationSweeps = 4' "NDRAT $narrow"
    is_refused 'before trajectory 4 the spectrum' hmc_tm
    says 'note: .* it is thermalising'
}

interval_in() {
    grep -oE 'degree 4 on \[[^]]*\]' "$1" | tail -n 1
}

test_the_checkpoint_keeps_an_automatic_interval() {
    mkdir whole
    action 'Measurements = 2' "NDRAT $automatic" "NDRATCOR $automatic"
    (cd whole && sed 's/Measurements = 2/Measurements = 4/' ../hmc.input >hmc.input && succeeds hmc_tm)
    succeeds hmc_tm
    succeeds hmc_tm
    same "the interval" "$(interval_in output.para)" "$(interval_in whole/output.para)"
    same_fields conf.save whole/conf.save
}

test_an_automatic_interval_follows_the_thermalisation_across_restarts() {
    mkdir whole
    action 'Measurements = 3 ThermalisationSweeps = 6' "NDRAT $automatic"
    (cd whole && sed 's/Measurements = 3/Measurements = 9/' ../hmc.input >hmc.input && succeeds hmc_tm)
    contains whole/history_hmc_tm 'chosen anew before trajectory 6'
    succeeds hmc_tm
    succeeds hmc_tm
    succeeds hmc_tm
    same_fields conf.save whole/conf.save
}

test_a_polynomial_with_an_automatic_interval_thermalises_from_a_cold_start() {
    action 'StartCondition = cold ThermalisationSweeps = 3 Measurements = 3' \
        'NDCLOVER StildeMin = auto StildeMax = auto DegreeOfMDPolynomial = 48'
    succeeds hmc_tm
    same "the number of small dH" "$(awk '$3 * $3 < 1e4' output.data | wc -l)" 3
}

test_a_polynomial_is_stopped_above_its_interval_even_while_it_thermalises() {
    action 'ThermalisationSweeps = 5' 'NDPOLY StildeMax = 2.2 DegreeOfMDPolynomial = 48'
    is_refused "before trajectory 0 .* 'StildeMax = " hmc_tm
    action 'StartCondition = cold' 'NDCLOVER StildeMax = 1.85 DegreeOfMDPolynomial = 48'
    is_refused 'If the spectrum rose above StildeMax' hmc_tm
}

test_a_zero_mode_and_a_hopeless_interval_are_named() {
    local massless='StartCondition = cold ThetaT = 0 Kappa = 0.125'
    action "$massless" RAT
    is_refused 'is \[0, .*zero mode' hmc_tm
    action "$massless" 'RAT StildeMin = auto'
    is_refused 'zero mode' hmc_tm
    action '' 'POLY Degree = 2 Lmin = 1e-12'
    is_refused 'too wide' hmc_tm
}

# On unit links Q Q^+ has the eigenvalues |1 - kappa^2 H(p)^2|^2, which these ends come from.
test_the_ends_of_the_spectrum_are_logged() {
    local logged='StildeMin = 0.001 StildeMax = 4 ComputeEVFreq = 2'
    action 'Measurements = 3 StartCondition = cold Kappa = 0.1' DET "RAT $logged"
    succeeds hmc_tm
    same "the trajectories" "$(cut -d ' ' -f 1,4,5 monomial-02.data)" \
        "$(printf '%s 2.50000e-04 1.00000e+00\n' -00000001 00000001)"
    local free
    free=$(awk 'BEGIN {
        pi = atan2(0, -1); min = 9
        for (n = 0; n < 256; n++) {
            c = s = 0
            for (mu = 0; mu < 4; mu++) {
                p = pi / 2 * (int(n / 4 ^ mu) % 4 + (mu == 0) / 2)
                c += 0.2 * cos(p); s += (0.2 * sin(p)) ^ 2
            }
            x = ((1 - c) ^ 2 + s) * ((1 + c) ^ 2 + s) / 4
            if (x < min) min = x
            if (x > max) max = x
        }
        printf "%1.5e %1.5e", min, max }')
    same "the ends on unit links" "$(head -n 1 monomial-02.data | cut -d ' ' -f 2,3)" "$free"
}

# The interpolant of 1 / x of degree 2 on [1/4, 1] has the roots of T_3(t) = T_3(-5/3) but -5/3.
roots='15 0.9375 0.4330127018922193
16 0.9375 -0.4330127018922193'
polynomial='POLY Mu = 2 Degree = 2 Lmin = 0.8 Lmax = 3.2'

test_stored_roots_give_the_chain_of_computed_ones_however_they_are_saved() {
    action 'ThermalisationSweeps = 9' "$polynomial"
    succeeds hmc_tm
    local expected text
    expected=$(cut -d ' ' -f 2 output.data)
    action 'ThermalisationSweeps = 9' "$polynomial RootsFile = \"roots\" LocNormConst = 1.7"
    for text in $'Nr. Re Im\n'"$roots"$'\n' $'\xef\xbb\xbf'"${roots/$'\n'/$'\r\n\r\n'}"; do
        rm output.data nstore_counter
        printf %s "$text" >roots
        succeeds hmc_tm
        near "the plaquette" "$(cut -d ' ' -f 2 output.data)" "$expected" 1e-11
    done
}

test_roots_of_another_polynomial_are_refused() {
    is_bad 'cannot read roots' "$polynomial RootsFile = roots"
    echo "$roots" >roots
    is_bad 'it has 2 roots, but .* needs 4' "$polynomial RootsFile = roots Degree = 4"
    is_bad 'roots: the product .* differs' "$polynomial RootsFile = roots Lmin = 0.1"
    echo "${roots/-0.433/-0,433}" >roots
    is_bad "'16 0.9375 -0,433[0-9]*' is not an index" "$polynomial RootsFile = roots"
}

test_each_kind_has_its_columns() {
    local wide='StildeMin = 0.01 StildeMax = 4'
    action '' "NDPOLY $wide DegreeOfMDPolynomial = 8" 'POLY Degree = 8 Lmin = 0.01 Lmax = 4' \
        "NDPOLY $wide DegreeOfMDPolynomial = 4 ExactPolynomial = yes EpsBar = 0" "RAT $wide" "RATCOR $wide"
    succeeds hmc_tm
    contains output.data '^0{8}( [^ ]+){3} 0 0 [1-9][0-9]* [1-9][0-9]* [1-9][0-9]* 0 [01] [^ ]+$'
    contains conf.save 'mubar = 0.500000000000'
}

test_two_ranks_give_the_same_chain() {
    needs_mpi
    mkdir two
    action 'Measurements = 2' "NDCLOVERRAT $automatic AddTrLog = yes" "NDCLOVERRATCOR $automatic" \
        'NDPOLY StildeMin = auto StildeMax = auto DegreeOfMDPolynomial = 8 MuBar = 2'
    (cd two && ranks=2 succeeds hmc_tm -f ../hmc.input)
    succeeds hmc_tm
    same_fields conf.save two/conf.save
}

test_one_global_sum_gives_the_same_trajectory_in_as_many_iterations() {
    local choice column
    for choice in no yes; do
        mkdir $choice
        cd $choice
        hmc_input 'Measurements = 1' "SingleReductionCG = $choice"
        sed -i 's/1e-16/1e-20/' hmc.input
        echo 'BeginMonomial NDRAT MuBar = 0.3 EpsBar = 0.1 DegreeOfRational = 4 StildeMax = 4
            ForcePrecision = 1e-20 AcceptancePrecision = 1e-22 EndMonomial' >>hmc.input
        succeeds hmc_tm
        cd ..
    done
    local two one
    read -ra two <no/output.data
    read -ra one <yes/output.data
    near dH "${one[2]}" "${two[2]}" 1e-7
    for column in 4 5 6 7; do
        near "the iterations" "${one[column]}" "${two[column]}" $((two[column] / 20))
    done
    [[ ${one[1]} != "${two[1]}" || ${one[2]} != "${two[2]}" ]] || fail "the key had no effect"
}

run_tests "$@"
