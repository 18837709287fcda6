/* The measurement blocks, which every program but benchmark acts on. */
#include "input/describe.h"

enum { MAX_FLOW_STEPS = 100000 };

/* tmLQCD's, for a PIONNORM without an operator block. */
static const double pion_norm_precision = 1e-14;

static bool describe_general_quark(measurement_parameters *m, const input_document *document,
                                   const input_block *block)
{
    const input_block *general = input_general(document);
    if (block->type == BLOCK_CORRELATORS || input_real(general, "Kappa") == 0)
        return REFUSE(&document->log, block->line,
                      "%s needs an operator: add 'BeginOperator TMWILSON ... EndOperator'",
                      input_block_names[block->type]);
    m->solver = (solver_parameters){.method = SOLVER_CG,
                                    .squared_tolerance = pion_norm_precision,
                                    .relative = true,
                                    .one_sum = input_integer(general, "SingleReductionCG"),
                                    .max_iterations = input_integer(block, "MaxSolverIterations")};
    return input_describe_quark(&m->quark, document, general, input_integer(general, "UseEvenOdd"));
}

static bool describe_correlators(measurement_parameters *m, const input_document *document,
                                 const input_block *block)
{
    const bool pion_norm = block->type == BLOCK_PIONNORM;
    m->axis = pion_norm ? AXIS_Z : AXIS_T;
    m->samples = pion_norm ? 1 : input_integer(block, "NoSamples");
    m->all_slices = !pion_norm && input_integer(block, "AllTimeSlices");
    if (m->samples > MAX_SAMPLES)
        return REFUSE(&document->log, input_line(block, "NoSamples"),
                      "NoSamples is over %d: lower it", MAX_SAMPLES);

    const input_block *first = input_next(document, input_general(document), SCOPE_OPERATORS);
    const input_scope usable = SCOPE_RANGE(BLOCK_WILSON, BLOCK_CLOVER);
    if (!first || (pion_norm && !(usable & SCOPE_OF(first->type))))
        return describe_general_quark(m, document, block);
    if (!(usable & SCOPE_OF(first->type)))
        return REFUSE(&document->log, first->line,
                      "%s uses the first operator: put one of %s before this one",
                      input_block_names[block->type], input_scope_names(usable).text);
    operator_description op;
    if (!input_describe_operator(&op, document, first))
        return false;
    m->quark = op.quark;
    m->solver = op.solver;
    return true;
}

static bool describe_measurement(measurement_parameters *m, const input_document *document,
                                 const input_block *block)
{
    m->type = MEASURE_CORRELATORS + (block->type - BLOCK_CORRELATORS);
    m->frequency = input_integer(block, "Frequency");
    switch (block->type) {
    case BLOCK_CORRELATORS:
    case BLOCK_PIONNORM:
        return describe_correlators(m, document, block);
    case BLOCK_POLYAKOVLOOP:
        m->axis = input_integer(block, "Direction");
        return true;
    case BLOCK_GRADIENTFLOW:
        m->flow_step = input_real(block, "StepSize");
        m->flow_time = input_real(block, "MaxFlowTime");
        return m->flow_time <= MAX_FLOW_STEPS * m->flow_step ||
               REFUSE(&document->log, block->line,
                      "the flow has over %d steps: raise StepSize or lower MaxFlowTime",
                      MAX_FLOW_STEPS);
    default:
        return true;
    }
}

bool input_describe_measurements(run_description *run, const input_document *document,
                                 program_kind program)
{
    const input_block *block = input_general(document);
    while ((block = input_next(document, block, SCOPE_MEASUREMENTS))) {
        measurement_parameters m = {0};
        if (!describe_measurement(&m, document, block))
            return false;
        for (int i = 0; i < run->observables; i++)
            if (run->observable[i].type == m.type && run->observable[i].axis == m.axis)
                return REFUSE(
                    &document->log, block->line,
                    "there is an earlier %s, and both could write the same files: remove one",
                    input_block_names[block->type]);
        run->observable[run->observables++] = m;
    }
    return run->observables > 0 || program != PROGRAM_MEASURE ||
           REFUSE(&document->log, document->lines,
                  "offline_measurement needs a measurement: add 'BeginMeasurement GRADIENTFLOW ... "
                  "EndMeasurement'");
}
