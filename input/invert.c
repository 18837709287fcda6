/* The part of a run that only invert has: sources and operators. */
#include <inttypes.h>
#include <limits.h>

#include "input/describe.h"

bool input_describe_operator(operator_description *op, const input_document *document,
                             const input_block *block)
{
    *op = (operator_description){
        .solver = input_describe_solver(document, block, "SolverPrecision"),
        .add_down = block->type != BLOCK_WILSON && input_integer(block, "AddDownPropagator"),
        .write = input_integer(block, "WritePropagator"),
        .write_bits = input_integer(block, "PropagatorPrecision"),
    };
    op->solver.relative = input_real_or(block, "SolverRelativePrecision", op->solver.relative) != 0;
    return input_describe_quark(&op->quark, document, block, input_integer(block, "UseEvenOdd"));
}

static bool describe_operators(invert_description *invert, const input_document *document)
{
    const input_block *block = input_general(document);
    while ((block = input_next(document, block, SCOPE_OPERATORS))) {
        if (invert->operators == MAX_OPERATORS)
            return REFUSE(&document->log, block->line, "more than %d operators: split the run",
                          MAX_OPERATORS);
        if (!input_describe_operator(&invert->op[invert->operators++], document, block))
            return false;
    }
    if (invert->operators == 0)
        return REFUSE(&document->log, document->lines,
                      "invert needs an operator: add 'BeginOperator TMWILSON ... EndOperator'");
    return true;
}

static bool describe_source(invert_description *invert, const input_document *document,
                            coordinates extent)
{
    const input_block *general = input_general(document);
    const int64_t site = (int64_t)input_real(general, "SourceLocation");
    if (site >= coordinates_volume(extent))
        return REFUSE(&document->log, input_line(general, "SourceLocation"),
                      "SourceLocation = %" PRId64
                      " is not on the lattice: ((t LX + x) LY + y) LZ + z runs up to %" PRId64,
                      site, coordinates_volume(extent) - 1);
    if (input_integer(general, "NoSamples") != 1)
        input_note(&document->log, input_line(general, "NoSamples"),
                   "note: NoSamples is ignored: a point source is solved once");

    const input_value indices = input_get(general, "Indices");
    invert->source = coordinates_of(site, extent);
    invert->name_slice = input_integer(general, "SourceTimeSlice");
    invert->first_index = (int)indices.number;
    invert->last_index = (int)indices.last;
    return true;
}

bool input_describe_configurations(run_description *run, const input_document *document)
{
    const input_block *general = input_general(document);
    if (input_integer(general, "InitialStoreCounter") == INPUT_NO_NUMBER)
        return REFUSE(&document->log, input_line(general, "InitialStoreCounter"),
                      "InitialStoreCounter = readin is only for hmc_tm: give the number of the "
                      "first configuration");
    if (run->nsave == 0)
        run->nsave = 1;
    if (run->store_counter + (int64_t)run->nsave * (run->measurements - 1) > INT_MAX)
        return REFUSE(
            &document->log, input_line(general, "Measurements"),
            "the last configuration's number would exceed %d: reduce Measurements or NSave",
            INT_MAX);
    return true;
}

bool input_describe_invert(run_description *run, const input_document *document)
{
    const input_block *general = input_general(document);
    invert_description *invert = &run->invert;
    invert->split = input_integer(general, "SplittedPropagator");
    snprintf(invert->propagator_stem, sizeof invert->propagator_stem, "%s",
             input_get(general, "PropagatorFilename").text);
    return input_describe_configurations(run, document) &&
           describe_source(invert, document, run->lattice.extent) &&
           describe_operators(invert, document);
}
