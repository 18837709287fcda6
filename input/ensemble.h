/* input/ensemble.h: the loop over stored configurations, and the measurements on each.
 * What fails is listed on stderr at the end, and the rest of the run goes on. */
#ifndef INPUT_ENSEMBLE_H
#define INPUT_ENSEMBLE_H

#include <stdio.h>

#include "input/program.h"

typedef struct {
    program *p;
    int index, number; /* of the configuration in this run, and in its name */
    gauge_header header;
    struct multigrid *multigrid; /* on H, and new for each configuration */
    hopping *H;                  /* on the links that quarks see, which may be smeared */
    random_stream stream;        /* for choosing slices */
    int64_t failures;
    FILE *list; /* of the failures, on rank 0 */
} ensemble;

typedef void configuration_visitor(ensemble *e, void *context);

/* Read each configuration, make the measurements, and then call `visit` unless it is NULL. */
bool ensemble_run(program *p, configuration_visitor *visit, void *context, failure *why);

file_name ensemble_file(const run_description *run, int number);

void ensemble_add_failure(ensemble *e, const failure *why);

/* Append to a recipe the lines that determine the links that quarks see, their boundary phases,
 * and the noise on this configuration. Stored recipes hold these very letters. */
void ensemble_describe_links(char **recipe, const ensemble *e);
void ensemble_describe_boundary(char **recipe, const ensemble *e);
void ensemble_describe_noise(char **recipe, const ensemble *e);

#endif
