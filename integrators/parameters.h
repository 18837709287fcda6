/* integrators/parameters.h: what a run chooses about the molecular dynamics. */
#ifndef INTEGRATORS_PARAMETERS_H
#define INTEGRATORS_PARAMETERS_H

enum { MAX_TIMESCALES = 10 };

typedef enum {
    SCHEME_LEAPFROG,
    SCHEME_2MN,
    SCHEME_2MNPOSITION,
    SCHEME_2MNFG,
    SCHEME_OMF4
} scheme_type;

typedef struct {
    scheme_type scheme;
    int steps;     /* in each interval that the next coarser timescale hands down; at least 1 */
    double lambda; /* of the three 2MN schemes */
} timescale_parameters;

typedef struct {
    double tau;
    int timescales;
    timescale_parameters timescale[MAX_TIMESCALES]; /* finest first */
} integrator_parameters;

#endif
