#!/usr/bin/env bash
# The multigrid through the programs: its words and keys, and a chain that uses it.
# shellcheck source=test/inversions.sh
source "$(dirname "$0")/inversions.sh"

test_each_of_its_words_gives_the_propagator_of_cg() {
    configurations 1
    local word number=0 quark='CLOVER CSW = 1  Mu = 0.05  AddDownPropagator = yes'
    local blocks=("$quark  Solver = cg")
    for word in mg DDalphaAMG dflfgmres dflgcr; do
        blocks+=("$quark  Solver = $word")
    done
    inverts 'Indices = 0-4  SplittedPropagator = no' "${blocks[@]}"
    says '^the multigrid has 2 levels, 12 vectors on blocks of 2x2x2x2$'
    ! grep note: "$stdout" || fail "it drew a note"
    for word in FGMRES FGMRES FGMRES GCR; do
        number=$((number + 1))
        contains "source.0$number.0000.00.inverted" "solver = multigrid $word"
        near "the difference" "$(largest_difference source.0{0,"$number"}.0000.00.inverted)" 0 1e-9
    done
}

# planned 'BLOCKS' 'LINE OF THE LOG'
planned() {
    inverts "Indices = 0 $1" 'Kappa = 0.1  Solver = mg  WritePropagator = no'
    says "$2"
}

test_the_keys_of_tmLQCDs_solvers_override_the_plan() {
    configurations 1
    planned 'BeginDDalphaAMG MGNumberOfVectors = 20 MGBlockT = 2 MGSetupIter = 1 EndDDalphaAMG' \
        'has 2 levels, 24 vectors'
    planned 'BeginDeflationInit DeflationSubspaceDimension = 6 EndDeflationInit NoBlocksX = 2' \
        'has 2 levels, 6 vectors'
    planned 'BeginExternalInverter QUDA MGNumberOfVectors = 18, 32 MGCoarseMuFactor = 1, 1, 9
        EndExternalInverter' 'has 2 levels, 18 vectors'
    planned 'BeginDDalphaAMG MGBlockZ = 3 MGNumberOfLevels = 4 EndDDalphaAMG' \
        "^note: the input's multigrid is not possible here; it gets 2 levels, .* 2x2x2x2$"
    inverts 'Indices = 0  NoBlocksT = 100' 'Kappa = 0.1  WritePropagator = no'
    says "^note: the input's multigrid is not possible here"
}

test_the_lightest_quark_sets_the_plan() {
    trajectories 2 'L = 8' 'T = 8' 'NSave = 1' 'ThermalisationSweeps = 2'
    local quark='Kappa = 0.1  Solver = mg  WritePropagator = no'
    inverts 'L = 8  T = 8  Indices = 0' "$quark  Mu = 0.5"
    says 'has 2 levels, 12 vectors on blocks of 4x4x4x4'
    inverts 'L = 8  T = 8  Indices = 0' "$quark  Mu = 0.5" "$quark  Mu = -0.05"
    says 'has 2 levels, 18 vectors'
    inverts 'L = 8  T = 8  Indices = 0  BeginMonomial DETRATIO Mu = 0.5 Mu2 = 0.001 EndMonomial' "$quark  Mu = 0.5"
    says 'has 2 levels, 24 vectors'
}

test_a_lattice_without_blocks_gets_cg_and_a_note() {
    trajectories 2 'T = 2' 'NSave = 1'
    inverts 'T = 2  Indices = 0' 'Solver = mg  Mu = 0.1'
    says '^note: .* cannot be cut into blocks .*; CG runs in its place'
    contains source.0000.00.00.inverted 'solver = CG'
}

# chain TRAJECTORIES SOLVER
chain() {
    hmc_input "Measurements = $1" 'NSave = 0' 'DebugLevel = 2'
    sed -i "s/CSGHistory = 2/Solver = $2/; s/1e-16/1e-20/" hmc.input
    echo "BeginMonomial NDRAT MuBar = 0.3 EpsBar = 0.1 DegreeOfRational = 3 StildeMax = 4
        ForcePrecision = 1e-20 AcceptancePrecision = 1e-22 Solver = ${2/cg/cgmmsnd} EndMonomial" >>hmc.input
    succeeds hmc_tm
}

test_a_chain_is_that_of_cg_and_resumes_to_the_bit() {
    mkdir cg whole
    (cd cg && chain 2 cg)
    (cd whole && chain 2 DDalphaAMG)
    same "the number of monomials that used it" "$(grep -c 'with the multigrid' "$stdout")" 4
    near dH "$(awk 'END { print $3 }' whole/output.data)" "$(awk 'END { print $3 }' cg/output.data)" 1e-6
    chain 1 DDalphaAMG
    [[ -z ${MPIEXEC-} ]] || ranks=2
    chain 1 DDalphaAMG
    same_fields conf.save whole/conf.save
}

test_a_loose_force_is_still_reversible() {
    hmc_input 'Measurements = 1' 'ReversibilityCheck = yes' 'DebugLevel = 2'
    sed -i 's/CSGHistory = 2/Solver = mg/; s/1e-16/1e-4/' hmc.input
    succeeds hmc_tm
    says 'with the multigrid'
    # Forces are solved to 1e-7, where the input's 1e-2 would leave some 1e-2 here.
    near ddh "$(sed -n 's/.*ddh *= *\([^ ]*\).*/\1/p' return_check.data)" 0 1e-5
}

# On unit links this kappa is beyond the critical one, and the smoother diverges.
test_a_multigrid_that_fails_is_given_up() {
    local solver iterations=()
    for solver in cg mg; do
        mkdir $solver
        cd $solver
        hmc_input 'Measurements = 1' 'StartCondition = cold' 'Kappa = 0.160856' 'Mu = 0.004'
        sed -i "s/CSGHistory = 2/Solver = $solver/; s/Steps1 = 5/Steps1 = 10  Tau = 0.01/" hmc.input
        succeeds hmc_tm
        iterations+=("$(awk '{ print $5 + $6 }' output.data)")
        cd ..
    done
    near "its iterations" "${iterations[1]}" "${iterations[0]}" $((iterations[0] / 2))
}

run_tests "$@"
