#include "tools/benchmark/workload.h"

#include "lattice/links.h"
#include "lattice/random.h"

/* On links this rough a solve takes some hundreds of iterations, as a real one does. */
static const double roughness = 0.28;
static const dirac_parameters twisted = {.kappa = 0.155, .twist = 0.01, .even_odd = true},
                              twisted_clover = {0.135, 0.01, true, .csw = 1.5};

workload workload_new(const program *p)
{
    random_stream stream = random_start(p->run.random, 0);
    field *links = field_new_links(p->lat), *kick = field_new_momenta(p->lat);
    field *source = field_new_spinor(p->lat, PARITY_ODD);
    random_momenta(kick, &stream, PURPOSE_MOMENTA);
    random_spinor(source, &stream, PURPOSE_FIRST_MONOMIAL);
    links_set_unit(links);
    links_move(links, roughness, kick);
    field_release(kick);
    hopping *H = hopping_new(links, p->run.boundary);
    return (workload){links, source, H, dirac_q(H, twisted), dirac_q(H, twisted_clover)};
}

void workload_release(const workload *w)
{
    hopping_free(w->H);
    field_release(w->source);
    field_release(w->links);
}
