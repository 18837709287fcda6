#include "monomials/monomial.h"

#include <stdlib.h>

monomial *monomial_new(const monomial_parameters *parameters, const field *links, hopping *H)
{
    static monomial *(*const constructor[])(const monomial_parameters *, const field *,
                                            hopping *) = {
        [MONOMIAL_GAUGE] = gauge_monomial_new,
        [MONOMIAL_DET] = determinant_new,
        [MONOMIAL_DETRATIO] = determinant_new,
    };
    return constructor[parameters->type](parameters, links, H);
}

void monomial_free(monomial *m)
{
    if (m->release)
        m->release(m);
    free(m);
}
