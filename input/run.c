#include "input/run.h"

#include <string.h>

#include "input/describe.h"
#include "input/reader.h"

static const struct {
    const char *extent, *ranks, *theta;
} axis_keys[AXES] = {
    [AXIS_T] = {"T", NULL, "ThetaT"},
    [AXIS_X] = {"LX", "NrXProcs", "ThetaX"},
    [AXIS_Y] = {"LY", "NrYProcs", "ThetaY"},
    [AXIS_Z] = {"LZ", "NrZProcs", "ThetaZ"},
};

static bool describe_extents(coordinates *extent, const input_log *log, const input_block *general)
{
    for (int mu = 0; mu < AXES; mu++) {
        const char *name =
            input_integer(general, axis_keys[mu].extent) ? axis_keys[mu].extent : "L";
        const int n = extent->at[mu] = input_integer(general, name);
        if (n % 2 != 0)
            return REFUSE(log, input_line(general, name),
                          "%s = %d is odd: extents must be even, such as %d", name, n, n + 1);
    }
    return true;
}

/* One Nr*Procs fixes the grid in space, and time takes the remaining factor. */
static coordinates describe_grid(const input_block *general)
{
    coordinates ranks = {{0}};
    bool given = false;
    for (int mu = AXIS_X; mu < AXES; mu++) {
        given = given || input_find(general, axis_keys[mu].ranks);
        ranks.at[mu] = input_integer(general, axis_keys[mu].ranks);
    }
    return given ? ranks : (coordinates){{0}};
}

/* FermionBC, or NULL if no QUDA block gives it. */
static const input_setting *find_fermion_bc(const input_document *document)
{
    const input_setting *found = NULL;
    const input_block *block = input_general(document);
    while ((block = input_next(document, block, SCOPE_OF(BLOCK_QUDA))))
        if (input_find(block, "FermionBC"))
            found = input_find(block, "FermionBC");
    return found;
}

static boundary_phases describe_boundary(const input_document *document)
{
    const input_block *general = input_general(document);
    const input_setting *forced = find_fermion_bc(document);
    boundary_phases boundary;
    for (int mu = 0; mu < AXES; mu++) {
        boundary.theta[mu] = input_real(general, axis_keys[mu].theta);
        if (!forced || forced->value.number == INPUT_NO_NUMBER)
            continue;
        boundary.theta[mu] = mu == AXIS_T ? forced->value.number : 0;
        const input_setting *theta = input_find(general, axis_keys[mu].theta);
        if (theta && theta->value.number != boundary.theta[mu])
            input_note_override(&document->log, forced, theta);
    }
    return boundary;
}

static bool describe_general(run_description *run, const input_document *document)
{
    const input_block *general = input_general(document);
    const int counter = input_integer(general, "InitialStoreCounter");
    const bool ranlux = input_integer(general, "ReproduceRandomNumbers");
    *run = (run_description){
        .lattice = {.ranks = describe_grid(general),
                    .threads = input_integer(general, "OMPNumThreads"),
                    .device = input_integer(general, "Device")},
        .boundary = describe_boundary(document),
        .random = {.generator = ranlux ? RANDOM_RANLUX : RANDOM_PHILOX,
                   .seed = input_integer(general, "Seed"),
                   .luxury = input_integer(general, "RanluxdLevel")},
        .relative_precision = input_integer(general, "UseRelativePrecision"),
        .one_sum = input_integer(general, "SingleReductionCG"),
        .multigrid = input_describe_multigrid(document),
        .names_multigrid = input_names_multigrid(document),
        .debug_level = input_integer(general, "DebugLevel"),
        .measurements = input_integer(general, "Measurements"),
        .nsave = input_integer(general, "NSave"),
        .store_counter = counter == INPUT_NO_NUMBER ? 0 : counter,
        .io_checks = !input_integer(general, "DisableIOChecks"),
    };
    snprintf(run->gauge_file, sizeof run->gauge_file, "%s",
             input_get(general, "GaugeConfigInputFile").text);
    return describe_extents(&run->lattice.extent, &document->log, general);
}

bool input_describe(run_description *run, program_kind program, const input_document *document)
{
    return input_review(document, program) && describe_general(run, document) &&
           (program != PROGRAM_HMC || input_describe_hmc(run, document)) &&
           (program != PROGRAM_INVERT || input_describe_invert(run, document)) &&
           (program != PROGRAM_MEASURE || input_describe_configurations(run, document)) &&
           (program == PROGRAM_BENCHMARK || input_describe_measurements(run, document, program));
}

bool run_describe(run_description *run, program_kind program, input_file input, FILE *notes,
                  bool echo, failure *why)
{
    input_document document;
    const bool described =
        input_read(&document, input, notes, echo, why) && input_describe(run, program, &document);
    input_release(&document);
    return described;
}

static bool has_block(const input_document *document, input_scope scope)
{
    return input_next(document, input_general(document), scope);
}

static program_kind program_of(const input_document *document)
{
    const input_block *general = input_general(document);
    const bool inverts =
        input_integer(general, "ComputeEVs") || input_integer(general, "ComputeReweightingFactor");
    if (has_block(document, SCOPE_OF(BLOCK_INTEGRATOR)) ||
        (has_block(document, SCOPE_MONOMIALS) && !inverts))
        return PROGRAM_HMC;
    bool has_sources = inverts;
    for (const input_setting *setting = general->first; setting; setting = setting->next)
        has_sources |= setting->key->only == BY_INVERT;
    if (has_block(document, SCOPE_MEASUREMENTS) && !has_sources)
        return PROGRAM_MEASURE;
    return has_sources || has_block(document, SCOPE_OPERATORS) ? PROGRAM_INVERT : PROGRAM_HMC;
}

program_kind run_guess_program(input_file input)
{
    if (strcmp(basename(input.name), "benchmark.input") == 0) /* it needs no block */
        return PROGRAM_BENCHMARK;
    input_document document;
    failure told_later;
    const program_kind program = input_read(&document, input, NULL, false, &told_later)
                                     ? program_of(&document)
                                     : PROGRAM_HMC;
    input_release(&document);
    return program;
}
