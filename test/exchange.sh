#!/usr/bin/env bash
# Files for and from other codes: maxtwist info and convert, and Chroma's format in invert.
# shellcheck source=test/inversions.sh
source "$(dirname "${BASH_SOURCE[0]}")/inversions.sh"

# The site (t, x, y, z) = (3, 1, 2, 0), and the same on the command line.
readonly POINT='SourceLocation = 216' SITE=1,2,0,3

# fact KEY FILE [OPTION...]: from the JSON of maxtwist info.
fact() {
    succeeds maxtwist info --json "${@:2}"
    sed -E 's/.*"'"$1"'": (\[[^]]*\]|"[^"]*"|[^,}]*).*/\1/' "$stdout"
}

# All the numbers in the one field of a 64-bit Chroma propagator on the 4^4 lattice, one a line.
propagator_numbers() {
    local at
    at=$(grep -abo -m1 scidac-binary-data "$1" | cut -d: -f1)
    bytes_of "$1" $((at + 128)) $((256 * 2304)) | od -An -v -w8 -tf8 --endian=big
}

same_propagators() {
    local most
    most=$(paste <(propagator_numbers "$1") <(propagator_numbers "$2") |
        awk '($1 - $2) ^ 2 > most { most = ($1 - $2) ^ 2 }
             END { print NR == 256 * 288 ? sqrt(most) : "none" }')
    near "the largest difference between $1 and $2" "$most" 0 "$3"
}

# Files of ours, joined, with no more in them than tmLQCD records.
as_from_tmlqcd() {
    sed 's/maxtwist-recipe/unknown-records/g; s/version = maxtwist/version = stranger/' <(cat "$@")
}

test_info_describes_a_configuration() {
    trajectories 3 'GaugeConfigLFN = lfn://ldg/a&b/<run>/'
    succeeds maxtwist info conf.0000
    says 'ildg-data-lfn'
    says 'extents +4x4x4x4'
    says 'checksum +verified'
    near "the plaquette" "$(fact plaquette conf.0000)" "$(awk 'END { print $2 }' output.data)" 1e-12
    same "the extents" "$(fact extents conf.0000)" '[4, 4, 4, 4]'
    grep -qaF 'lfn://ldg/a&b/<run>/conf.0000' conf.0000 || fail "there is no logical name"
    grep -qa '<program>maxtwist [0-9]' conf.0000 || fail "there is no version"
    trajectories 1 'GaugeConfigLFN = lfn://ldg/'
    ! grep -qa lfn: conf.save || fail "a passing checkpoint has a logical name"
}

test_info_goes_on_after_a_damaged_file_and_fails() {
    configurations 1
    head -c 100000 conf.0000 >'cut "short"'$'\n\xff'
    is_refused 'cannot read cut' maxtwist info --json cut* conf.0000
    same "the number of lines" "$(wc -l <"$stdout")" 2
    says '^\{"file": "cut \\"short\\"\\u000a'$'\xef\xbf\xbd''", "ok": false, .*cut short, in record 6'
    says '^\{"file": "conf.0000", "ok": true'
    is_refused 'cannot read \.' maxtwist info .
    is_refused 'needs a file' maxtwist info
    is_refused 'unknown option --jsno' maxtwist info --jsno conf.0000
    is_refused "no command 'inof'" maxtwist inof
}

test_a_bare_payload_takes_its_extents_from_the_user() {
    configurations 1
    local at plaquette extents
    plaquette=$(fact plaquette conf.0000)
    at=$(grep -abo ildg-binary-data conf.0000 | cut -d: -f1)
    bytes_of conf.0000 $((at - 16)) $((144 + 256 * 576)) >bare
    is_refused 'add --extents' maxtwist info bare
    for extents in 4,4,4,4 4x4x4x4 4×4×4×4 '4, 4, 4, 4'; do
        same "the plaquette" "$(fact plaquette bare --extents "$extents")" "$plaquette"
    done
    same "the checksum" "$(fact checksum --extents 4 4 4 4 bare)" '"none"'
    is_refused '4x4x4x10 sites need' maxtwist info bare --extents 4,4,4,10
    is_refused 'not in SU' maxtwist info bare --extents 4,4,4,6 # the length of two rows
    is_refused 'takes four numbers' maxtwist info bare --extents 4,4,4
    is_refused 'must be even' maxtwist info bare --extents 4,4,4,3
    mv bare conf.0000
    inverts 'Indices = 0' ''
    says 'note: conf.0000 has no checksum to verify, and no extents'
}

test_links_survive_each_format_and_serve_a_run() {
    configurations 1
    mv conf.0000 original
    local format
    [[ -z ${MPIEXEC-} ]] || ranks=2
    for format in ildg nersc openqcd; do
        succeeds maxtwist convert original conf.0000 --to "$format" --force
        succeeds maxtwist convert conf.0000 "back.$format" --to chroma
        same_fields "back.$format" original
        inverts 'Indices = 0' ''
    done
    says 'is there already'
    succeeds maxtwist convert original narrow --to nersc --precision 32
    same "the precision" "$(fact precision narrow)" 32
    near "the plaquette" "$(fact plaquette narrow)" "$(fact plaquette original)" 1e-7
}

test_convert_loses_no_file() {
    configurations 1
    echo precious >taken
    head -c 100000 conf.0000 >short
    local before
    before=$(fingerprint .)
    is_refused 'taken exists' maxtwist convert conf.0000 taken --to nersc
    is_refused 'is the input' maxtwist convert conf.0000 ./conf.0000 --to nersc --force
    is_refused 'cut short' maxtwist convert short taken --to nersc --force
    is_refused 'name the output in full' maxtwist convert conf.0000 . --to nersc --force
    is_refused 'missing/new is not saved' maxtwist convert conf.0000 missing/new --to nersc
    is_refused 'have 64 bits' maxtwist convert conf.0000 new --to openqcd --precision 32
    is_refused "not 'milc'" maxtwist convert conf.0000 new --to milc
    is_refused 'needs IN, OUT and --to' maxtwist convert conf.0000 new
    same "the files" "$(fingerprint .)" "$before"
}

test_a_wrong_plaquette_in_xlf_info_is_refused_unless_overruled() {
    configurations 1
    sed -i 's/plaquette = 0\../plaquette = 0.0/' conf.0000
    invert_input 'Indices = 0' ''
    is_refused 'not the stored 0.0.*DisableIOChecks' invert
    inverts 'Indices = 0  DisableIOChecks = yes' ''
    says 'note: conf.0000: its links have the plaquette'
    is_refused 'not the stored 0.0.*--disable-io-checks' maxtwist convert conf.0000 new --to ildg
    succeeds maxtwist convert conf.0000 new --to ildg --disable-io-checks
    same_fields new conf.0000
    succeeds maxtwist info new
    says 'as the file says'
}

test_invert_writes_what_convert_makes_of_its_own_format() {
    configurations 1
    inverts "$POINT  ThetaX = 0.5  SplittedPropagator = no  PropagatorFilename = own" 'CLOVER CSW = 1.5'
    inverts "$POINT  ThetaX = 0.5  PropagatorFormat = chroma" 'CLOVER CSW = 1.5'
    is_done
    local line
    for line in '<t_srce>1 2 0 3<' '<FermAct>CLOVER<' '<clovCoeff>1.5<' '<boundary>1 1 1 -1<' \
        '<phases_by_pi>0.5 0 0<' '<Config_info><maxtwistChain>'; do
        grep -qaF "$line" source.0000.00.inverted || fail "the metadata lack $line"
    done
    succeeds maxtwist convert own.0000.00.inverted converted --to chroma
    same "the output" "$(<"$stdout")" ''
    same_fields converted source.0000.00.inverted
    succeeds maxtwist convert converted back --to tmlqcd
    near "the difference" "$(largest_difference back own.0000.00.inverted)" 0 1e-15
    is_refused 'holds a quark field' maxtwist convert back new --to nersc
}

test_convert_says_what_it_assumes_of_a_file_without_a_recipe() {
    configurations 1
    inverts "$POINT  PropagatorFormat = chroma" ''
    inverts "$POINT" ''
    as_from_tmlqcd source.0000.00.??.inverted >joined
    is_refused 'add --theta 0,0,0,1 .* --theta 0,0,0,0' maxtwist convert joined guessed --to chroma
    succeeds maxtwist convert joined guessed --to chroma --theta 0,0,0,1
    says "the source is at $SITE"
    says 'UNKNOWN.*--csw'
    grep -qa '<FermAct>UNKNOWN<' guessed || fail "the action is guessed"
    same_fields guessed source.0000.00.inverted
    succeeds maxtwist convert joined told --to chroma --source "$SITE" --theta 0,0,0,1 --csw 0
    same "the output" "$(<"$stdout")" ''
    grep -qa '<FermAct>WILSON<' told || fail "the action is not the given one"
    same_fields told guessed
}

test_only_the_columns_of_one_propagator_can_be_joined() {
    configurations 2
    inverts "$POINT  Measurements = 2" ''
    inverts "$POINT  Indices = 11  PropagatorFilename = clover" 'CLOVER CSW = 1'
    local first=(source.0000.00.0?.inverted source.0000.00.10.inverted)
    cat "${first[@]}" source.0000.00.11.inverted >joined
    succeeds maxtwist convert joined good --to chroma
    cat source.0000.00.11.inverted "${first[@]}" >joined
    is_refused 'index 11 where 0 belongs' maxtwist convert joined new --to chroma
    cat "${first[@]}" clover.0000.00.11.inverted >joined
    is_refused 'part 12 was made from another' maxtwist convert joined new --to chroma
    as_from_tmlqcd "${first[@]}" source.0001.00.11.inverted >joined
    is_refused 'different configurations' maxtwist convert joined new --to chroma --theta 0,0,0,1
}

test_what_a_file_records_is_not_overruled() {
    configurations 1
    inverts "$POINT  PropagatorFormat = chroma  PropagatorFilename = whole" ''
    inverts "$POINT  Indices = 0" ''
    local own=source.0000.00.00.inverted whole=whole.0000.00
    mv $whole.inverted $whole
    is_refused 'with ThetaT = 1;' maxtwist convert $own new --to chroma --theta 0,0,0,-1
    is_refused 'with CSW = 0;' maxtwist convert $own new --to chroma --csw 1
    is_refused 'with ThetaT = 1, not 0' maxtwist convert $whole new --to tmlqcd --theta 0,0,0,0
    is_refused "source is at $SITE" maxtwist convert $whole new --to tmlqcd --source 0,0,0,0
    succeeds maxtwist convert $whole new --to tmlqcd --theta 0,0,0,-1
    invert_input 'ReadSource = yes  SourceFilename = whole  PropagatorFilename = p  Indices = 0' ''
    sed -i 's/ThetaT = 1/ThetaT = 0/' invert.input
    is_refused 'with ThetaT = 1, not 0' invert
}

test_chromas_boundary_and_source_are_read_or_asked_for() {
    configurations 1
    inverts "$POINT  PropagatorFormat = chroma" ''
    local whole=source.0000.00.inverted
    succeeds maxtwist convert $whole expected --to tmlqcd
    sed 's/  <FermBC>SIMPLE_/<FermBC>PERIODIC_/' $whole >periodic
    succeeds maxtwist convert periodic out --to tmlqcd
    grep -qa 'Theta t x y z = 0 0 0 0' out || fail "it is not taken as periodic"
    sed 's/SIMPLE_FERMBC/OTHERS_FERMBC/' $whole >unknown
    is_refused 'add --theta' maxtwist convert unknown new --to tmlqcd

    sed 's/t_srce/x_srce/g; s/t_source/x_source/g' $whole >nowhere.0000.00
    is_refused 'add --source' maxtwist convert nowhere.0000.00 new --to tmlqcd
    succeeds maxtwist convert nowhere.0000.00 new --to tmlqcd --source "$SITE"
    same_fields new expected
    cp $whole somewhere.0000.00
    local stem
    for stem in nowhere somewhere; do
        inverts "ReadSource = yes  SourceFilename = $stem  PropagatorFilename = $stem  Indices = 4" ''
    done
    same_fields {no,some}where.0000.00.04.inverted
}

# The names keep their lengths. Chroma's twist adds to its sign, which ours never does.
test_what_chroma_says_of_a_propagator_survives_tmlqcds_layout() {
    configurations 1
    inverts "$POINT  ThetaX = 0.5  PropagatorFormat = chroma" ''
    sed 's/POINT_SOURCE/WALL_SOURCE /; s/t_srce/x_srce/g; s/>WILSON</>NEFDWF</
         s/>1 1 1 -1</>-1 1 1 1</' source.0000.00.inverted >wall.0000.00
    succeeds maxtwist convert wall.0000.00 ours --to tmlqcd
    succeeds maxtwist convert ours back --to chroma
    same "the output" "$(<"$stdout")" ''
    same "the metadata" "$(sed -n '/<Propagator>/,/<.Propagator>/p' back | tail -n +2 | head -n -1)" \
        "$(sed -n '/<Propagator>/,/<.Propagator>/p' wall.0000.00 | tail -n +2 | head -n -1)"
    contains back WALL_SOURCE
    same_propagators back wall.0000.00 1e-15

    sed -i 's/>-1 1 1 1</>1 1 1 -1</' wall.0000.00
    local from='ThetaX = 0.5  ReadSource = yes  SourceFilename = wall'
    inverts "$from  PropagatorFilename = direct  PropagatorFormat = chroma" ''
    inverts "$from  PropagatorFilename = split" ''
    cat split.0000.00.??.inverted >joined
    succeeds maxtwist convert joined converted --to chroma
    same_fields converted direct.0000.00.inverted
    contains converted WALL_SOURCE
    contains converted '>WILSON<'
}

test_info_notices_a_propagator_that_is_cut_between_records() {
    configurations 1
    inverts 'Indices = 0-1  SplittedPropagator = no' ''
    local at
    at=$(grep -abo etmc-propagator-format source.0000.00.inverted | tail -1 | cut -d: -f1)
    head -c $((at - 16)) source.0000.00.inverted >short
    is_refused 'cut short, after 1 spinors' maxtwist info short
    succeeds maxtwist info "$TOP/test/data/propagator-v1.lime"
}

test_twelve_spinors_of_two_flavours_are_no_propagator() {
    configurations 1
    inverts 'Indices = 0-5  SplittedPropagator = no' 'AddDownPropagator = yes  2KappaMu = 0.1'
    is_refused 'several masses' maxtwist convert source.0000.00.inverted new --to chroma
    is_refused 'layout already' maxtwist convert source.0000.00.inverted new --to tmlqcd --csw 1
    succeeds maxtwist convert source.0000.00.inverted narrow --to tmlqcd --precision 32
    same "the number of spinors" "$(fact spinors narrow)" 12
    near "the norm" "$(fact norm2 narrow)" "$(fact norm2 source.0000.00.inverted)" 1e-6
}

test_a_source_in_chromas_format_gives_the_same_propagator() {
    configurations 1
    inverts "$POINT  PropagatorFormat = chroma  PropagatorFilename = made  ReadSource = nobutsave" ''
    inverts 'PropagatorFormat = chroma  PropagatorFilename = split  ReadSource = yes' ''
    same_fields split.0000.00.inverted made.0000.00.inverted

    cat source.0000.00.?? >joined
    succeeds maxtwist convert joined whole.0000.03 --to chroma --theta 0,0,0,1
    is_refused 'it is a source' maxtwist convert whole.0000.03 back --to tmlqcd --theta 0,0,0,1
    grep -qa '<MakeSource>' whole.0000.03 || fail "Chroma would not take it for a source"
    [[ -z ${MPIEXEC-} ]] || ranks=2
    local from='ReadSource = yes  SourceFilename = whole  SourceTimeSlice = detect'
    inverts "$from  PropagatorFormat = chroma" ''
    same_propagators source.0000.03.inverted made.0000.00.inverted 1e-9
    inverts "$from  Indices = 7  PropagatorFilename = one" ''
    inverts "$POINT  Indices = 7  PropagatorFilename = one" ''
    near "the difference" "$(largest_difference one.0000.0[03].07.inverted)" 0 1e-9

    mv joined whole.0000.03
    invert_input "$from  PropagatorFilename = other" ''
    is_refused "only a propagator in Chroma's format" invert
}

# Our point source for spin 3 - s is, to Chroma, its own for spin s times exp(3 pi i / 4), and
# times -1 for s = 0 and 3. So must the columns be.
test_twelve_of_chromas_fermions_give_its_twelve_columns() {
    configurations 1
    inverts "$POINT  PropagatorFormat = chroma  PropagatorFilename = made  ReadSource = nobutsave" ''
    local i most from='ReadSource = yes  SourceFilename = fermion'
    for i in {0..11}; do
        succeeds maxtwist convert "source.0000.00.$(printf %02d $((9 - i / 3 * 3 + i % 3)))" \
            "fermion.0000.00.$(printf %02d "$i")" --to chroma --theta 0,0,0,1
    done
    inverts "$from  PropagatorFormat = chroma" ''
    most=$(paste <(propagator_numbers source.0000.00.inverted | paste - -) \
        <(propagator_numbers made.0000.00.inverted | paste - -) |
        awk '{ c = (int((NR - 1) / 9) % 4 % 3 ? 1 : -1) * sqrt(0.5)
               d = ($1 + c * ($3 + $4)) ^ 2 + ($2 - c * ($3 - $4)) ^ 2; if (d > most) most = d }
             END { print NR == 256 * 144 ? sqrt(most) : "none" }')
    near "the largest difference" "$most" 0 1e-9

    inverts "$from  PropagatorFilename = split" ''
    cat split.0000.00.??.inverted >joined
    succeeds maxtwist convert joined converted --to chroma
    same_fields converted source.0000.00.inverted

    cp source.0000.00.05 fermion.0000.00.05
    invert_input "$from  PropagatorFormat = chroma  PropagatorFilename = mixed" ''
    is_refused "only some of its sources are Chroma's fermions" invert
}

test_a_fermion_in_chromas_format_continues_as_a_source() {
    configurations 1
    local format
    for format in tmlqcd chroma; do
        local stems="SourceFilename = $format  SourceTimeSlice = 1"
        inverts "SourceType = PionTimeSlice  $stems  PropagatorFilename = $format  PropagatorFormat = $format" ''
        inverts "SourceType = GenPionTimeSlice  $stems  PropagatorFilename = $format-gen" ''
    done
    same "the format" "$(fact format chroma.0000.00000.01.inverted)" '"SciDAC LatticeFermion"'
    near "the difference" "$(largest_difference ./*-gen.0000.00000.01.inverted)" 0 1e-8
}

test_chromas_format_refuses_what_it_cannot_hold() {
    local format='PropagatorFormat = chroma'
    invert_input "$format  Indices = 0-5" ''
    is_refused 'remove Indices' invert
    invert_input "$format  PropagatorType = DiracFermion_Source_Sink_Pairs" ''
    is_refused 'remove PropagatorType' invert
    invert_input "$format" 'AddDownPropagator = yes'
    is_refused 'cannot hold AddDownPropagator' invert
    invert_input "$format" 'DBTMWILSON 2KappaMuBar = 0.1  2KappaEpsBar = 0.05'
    is_refused 'cannot hold a doublet' invert
    invert_input "$format" 'Solver = cgmms'
    is_refused 'cannot hold the solutions of cgmms' invert
    invert_input "$format  ThetaT = 0.5  ThetaX = 0.5  ThetaY = 0.5  ThetaZ = 0.5" ''
    is_refused 'all four axes' invert
}

run_tests "$@"
