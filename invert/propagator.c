#include "invert/propagator.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/text.h"

typedef struct {
    file_name name;
    char *recipe;
    propagator_writer writer; /* has no file if the operator writes none */
    bool open;                /* it awaits solutions */
} output;

static const operator_description *operator_of(const propagator_job *job)
{
    return &job->sources.e->p->run.invert.op[job->op];
}

/* Whether tmLQCD would give another operator's files the same names. */
static bool shares_names(const invert_description *invert, const operator_description *op)
{
    for (const operator_description *other = invert->op; other < invert->op + invert->operators;
         other++)
        if (other != op && other->write && other->kind == op->kind)
            return true;
    return false;
}

int propagator_source_number(const invert_description *invert, int number)
{
    const operator_description *op = &invert->op[number];
    const bool serves_as_source = op->kind == OPERATOR_ONE_FLAVOUR || op->kind == OPERATOR_OVERLAP;
    return serves_as_source && shares_names(invert, op) ? number : -1;
}

/* Whether the two names are of one file, which need not exist. */
static bool same_place(const comm *ranks, file_name a, file_name b)
{
    file_name folder_of_a = a, folder_of_b = b;
    return file_is_same(ranks, a.text, b.text) ||
           (strcmp(basename(a.text), basename(b.text)) == 0 &&
            file_is_same(ranks, dirname(folder_of_a.text), dirname(folder_of_b.text)));
}

/* tmLQCD's name, with the operator's number or "gen" added where two solutions would share it. */
static file_name name_of(const propagator_job *job, int file)
{
    const source_set *set = &job->sources;
    const program *p = set->e->p;
    const invert_description *invert = &p->run.invert;
    const operator_description *op = operator_of(job);
    const bool multi_mass = op->kind == OPERATOR_MULTI_MASS;
    const bool numbered = multi_mass || shares_names(invert, op);
    const bool marked =
        invert->source.type == SOURCE_GENERALISED_PION &&
        (numbered || same_place(p->ranks, source_pion_solution(set, invert->source.stem),
                                source_pion_solution(set, invert->propagator_stem)));
    const int digits = multi_mass && !invert->split ? 2 : source_slice_digits(set);
    return file_name_of(
        "%s%s.%s%s%s.%s", invert->propagator_stem,
        numbered ? file_name_of(".%02d", job->op).text : "",
        source_label(set, invert->split ? set->first_index : -1, digits).text, marked ? ".gen" : "",
        multi_mass ? file_name_of(".cgmms.%02d", file).text : "",
        multi_mass && invert->source.type == SOURCE_VOLUME ? "0" : inverter_ending(op));
}

/* Stored recipes are compared with this one letter by letter, so a new parameter adds its line only
 * where it acts. The solver is left out: it changes the solution only within the precision. */
static char *recipe_of(const propagator_job *job, int file, const char *source_recipe)
{
    const ensemble *e = job->sources.e;
    const operator_description *op = operator_of(job);
    char *text = NULL;
    ensemble_describe_links(&text, e);
    inverter_describe(&text, op, file);
    ensemble_describe_boundary(&text, e);
    text_add(&text, "%sSolverPrecision = %.17g %s\nPropagatorPrecision = %d\n", source_recipe,
             op->solver.squared_tolerance, op->solver.relative ? "relative" : "absolute",
             op->write_bits);
    if (e->p->run.invert.pairs)
        text_add(&text, "PropagatorType = DiracFermion_Source_Sink_Pairs\n");
    if (e->p->run.invert.chroma)
        text_add(&text, "PropagatorFormat = chroma\n");
    return text;
}

static void use_chroma(propagator_writer *writer, const propagator_job *job,
                       const char *source_recipe)
{
    const source_set *set = &job->sources;
    const run_description *run = &set->e->p->run;
    const operator_description *op = operator_of(job);
    quark_origin origin = {.quark = op->quark,
                           .overlap = op->kind == OPERATOR_OVERLAP,
                           .overlap_mass = op->overlap.mass,
                           .smearing = run->smearing,
                           .boundary = run->boundary,
                           .from_fermions = strstr(source_recipe, FERMION_MARK)};
    source_locate(&origin, set);
    propagator_use_chroma(writer, set->last_index - set->first_index + 1, &origin);
    free(origin.chroma_xml);
}

static void keep_origin(propagator_writer *writer, const source_set *set)
{
    const quark_origin origin = source_origin(set);
    propagator_keep_origin(writer, &origin);
    free(origin.chroma_xml);
}

static output open_output(const propagator_job *job, int file, const char *source_recipe)
{
    ensemble *e = job->sources.e;
    const program *p = e->p;
    const operator_description *op = operator_of(job);
    output out = {.name = name_of(job, file), .recipe = recipe_of(job, file, source_recipe)};
    failure why;
    out.open = !op->write || !file_exists(p->ranks, out.name.text);
    if (out.open && op->write) {
        out.writer = propagator_begin(p->lat, out.name.text, &e->header, op->write_bits);
        if (p->run.invert.chroma)
            use_chroma(&out.writer, job, source_recipe);
        else
            keep_origin(&out.writer, &job->sources);
    } else if (!out.open && propagator_matches(p->lat, out.name.text, out.recipe, &why)) {
        program_say(p, 1, "%s is there already\n", out.name.text);
    } else if (!out.open) {
        failure_describe(&why, "%s; move it away, or change PropagatorFilename", why.text);
        ensemble_add_failure(e, &why);
    }
    return out;
}

static void give_up(ensemble *e, output *out, const char *reason)
{
    failure why;
    failure_describe(&why, "%s is not written: %s", out->name.text, reason);
    ensemble_add_failure(e, &why);
    if (out->writer.file)
        propagator_abandon(&out->writer);
    out->open = false;
}

/* A file with a fault needs no more solutions; closing it reports why. */
static bool any_awaits(const output *out, int files)
{
    for (int file = 0; file < files; file++)
        if (out[file].open && (!out[file].writer.file || lime_ok(out[file].writer.file)))
            return true;
    return false;
}

static const char *column_word(const program *p)
{
    return p->run.invert.source.type == SOURCE_POINT ? "index" : "sample";
}

void propagator_show_heading(const program *p)
{
    program_say(p, 1, "\n%13s %8s %6s %11s %10s %10s %10s %10s\n", "configuration", "operator",
                column_word(p), "2 kappa mu", "iterations", "|r|^2", "time", "time left");
}

static void report(const propagator_job *job, const solution *solved, int column, double start)
{
    program *p = job->sources.e->p;
    progress *so_far = job->so_far;
    const double seconds = clock_seconds() - start;
    time_table_add(&p->times, start, "operator %d: solves", job->op);
    so_far->seconds += seconds;
    const double left =
        so_far->seconds / (double)++so_far->timed * (double)(so_far->total - ++so_far->settled);
    for (const solution *s = solved; s < solved + inverter_files(operator_of(job)); s++) {
        program_say(p, 1, "%13d %8d %6d %11.6g %10d %10.2e %10s %10s\n", job->sources.e->number,
                    job->op, column, s->twist, s->result.iterations, s->result.residual2,
                    duration_format(seconds).text, duration_format(left).text);
        kernel_report(job->kernel, p, job->op, s->sign);
        program_note_solves(p, file_name_of("operator %d", job->op).text, s->result.at_floor,
                            s->result.fell_back && s->result.converged);
    }
}

static const char *advice_for(const operator_description *op, solve_result result)
{
    if (!isfinite(result.residual2))
        return "the numbers are no longer finite; check Kappa and the masses";
    return result.iterations < op->solver.max_iterations
               ? "it gains no more, as for a singular operator; check Kappa and the masses"
               : "raise MaxSolverIterations, or check the masses";
}

static void solve_pass(const propagator_job *job, output *out, const field *eta, int index,
                       int pass)
{
    ensemble *e = job->sources.e;
    const int column = index + job->sources.sample; /* one of them is 0 */
    const double start = clock_seconds();
    solution solved[MAX_OPERATOR_FILES];
    field *b = inverter_right_side(job->inv, eta, pass);
    if (!batch_take(job->kept, solved, &job->sources, index, pass))
        inverter_solve(job->inv, solved, b, pass);
    report(job, solved, column, start);

    for (int file = 0; file < inverter_files(operator_of(job)); file++) {
        const solution *s = &solved[file];
        if (out[file].open && !s->result.converged) {
            failure why;
            failure_describe(&why, "%s %d stopped at |r|^2 = %.2e after %d iterations; %s",
                             column_word(e->p), column, s->result.residual2, s->result.iterations,
                             advice_for(operator_of(job), s->result));
            give_up(e, &out[file], why.text);
        } else if (out[file].open && out[file].writer.file) {
            const double began = clock_seconds();
            propagator_add(&out[file].writer, s->psi, e->p->run.invert.pairs ? b : NULL,
                           index == job->sources.first_index ? &s->info : NULL);
            time_table_add(&e->p->times, began, "writing propagators");
        }
        field_release(s->psi);
    }
    field_release(b);
}

static bool prepare(const propagator_job *job, failure *why)
{
    if (operator_of(job)->kind != OPERATOR_OVERLAP)
        return true;
    const bool ok = kernel_prepare(job->kernel, job->sources.e, job->op, why);
    inverter_use_sign(job->inv, job->kernel->S);
    return ok;
}

/* Fails only if a source or the preparation does. */
static bool solve_all(const propagator_job *job, output *out, failure *why)
{
    const source_set *set = &job->sources;
    const int files = inverter_files(operator_of(job));
    const int passes = inverter_passes(operator_of(job), set->e->p->run.invert.source.type);
    for (int index = set->first_index; index <= set->last_index && any_awaits(out, files);
         index++) {
        field *eta = prepare(job, why) ? source_make(set, index, why) : NULL;
        if (!eta)
            return false;
        for (int pass = 0; pass < passes && any_awaits(out, files); pass++)
            solve_pass(job, out, eta, index, pass);
        field_release(eta);
    }
    return true;
}

static void make_files(const propagator_job *job, const char *source_recipe)
{
    ensemble *e = job->sources.e;
    const int files = inverter_files(operator_of(job));
    output *out = NEW(output, files);
    for (int file = 0; file < files; file++)
        out[file] = open_output(job, file, source_recipe);

    failure why;
    const bool began = solve_all(job, out, &why);
    for (output *o = out; o < out + files; o++) {
        if (o->open && !began)
            give_up(e, o, why.text);
        if (o->open && o->writer.file && !propagator_finish(&o->writer, o->recipe, &why))
            ensemble_add_failure(e, &why);
        free(o->recipe);
    }
    free(out);
}

void propagator_make(const propagator_job *job)
{
    ensemble *e = job->sources.e;
    char *source_recipe = NULL;
    failure why;
    if (source_describe(&source_recipe, &job->sources, &why)) {
        if (e->p->run.invert.source.handling == SOURCES_SAVED && !source_save(&job->sources, &why))
            ensemble_add_failure(e, &why);
        make_files(job, source_recipe);
    } else {
        for (int file = 0; file < inverter_files(operator_of(job)); file++)
            give_up(e, &(output){.name = name_of(job, file)}, why.text);
    }
    free(source_recipe);
}
