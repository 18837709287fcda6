#include "operators/clover.h"

#include <math.h>
#include <stdlib.h>

#include "lattice/field_data.h"
#include "lattice/linear.h"
#include "lattice/loops.h"
#include "operators/clover_kernels.h"

DOUBLE_KERNEL_VARIANTS(clover_build);
DOUBLE_KERNEL_VARIANTS(clover_invert);
DOUBLE_KERNEL_VARIANTS(clover_weights);

/* Only the inverse last used is kept: a chain of rho shifts shares it, and another costs as little
 * as a few hops. */
struct clover {
    const field *links;
    uint64_t version; /* of the links that the fields are for */
    field *term[PRECISIONS], *inverse[PRECISIONS];
    double coefficient, twist, log_det; /* of the inverse */
};

clover *clover_new(const field *links)
{
    clover *c = NEW(clover, 1);
    c->links = links;
    return c;
}

static void forget(field **in_each_precision)
{
    for (int precision = 0; precision < PRECISIONS; precision++) {
        field_release(in_each_precision[precision]);
        in_each_precision[precision] = NULL;
    }
}

void clover_free(clover *c)
{
    forget(c->inverse);
    forget(c->term);
    free(c);
}

static const field *narrowed(field **in_each_precision, precision_type precision)
{
    if (!in_each_precision[precision]) {
        in_each_precision[precision] =
            field_borrow_as(in_each_precision[PRECISION_DOUBLE], precision);
        field_narrow(in_each_precision[precision], 1, in_each_precision[PRECISION_DOUBLE]);
    }
    return in_each_precision[precision];
}

static kernel_range in_order(const field *f)
{
    return (kernel_range){.end = f->vectors, .live_lanes = f->stencil->live_lanes};
}

const field *clover_term(clover *c, precision_type precision)
{
    const lattice *lat = c->links->lat;
    if (!c->term[PRECISION_DOUBLE] || c->version != field_version(c->links)) {
        forget(c->inverse);
        forget(c->term);
        c->version = field_version(c->links);
        field *strength = field_new_planes(lat);
        field *T = c->term[PRECISION_DOUBLE] = field_new(
            lat, (field_shape){FIELD_SPINOR, PRECISION_DOUBLE, PARITY_BOTH, TERM_ELEMENTS});
        loops_field_strength(strength, c->links);
        LAUNCH(clover_build, &lat->on, PRECISION_DOUBLE, in_order(T), NULL, field_write(T),
               field_read(strength));
        field_release(strength);
    }
    return narrowed(c->term, precision);
}

const field *clover_inverse(clover *c, double coefficient, double twist, precision_type precision)
{
    const lattice *lat = c->links->lat;
    const field *T = clover_term(c, PRECISION_DOUBLE);
    if (!c->inverse[PRECISION_DOUBLE] || c->coefficient != coefficient || c->twist != fabs(twist)) {
        forget(c->inverse);
        c->coefficient = coefficient;
        c->twist = fabs(twist);
        field *inverse = c->inverse[PRECISION_DOUBLE] = field_new(
            lat, (field_shape){FIELD_SPINOR, PRECISION_DOUBLE, PARITY_EVEN, INVERSE_ELEMENTS});
        exact_sum sums[KERNEL_MAX_SUMS] = {0};
        LAUNCH(clover_invert, &lat->on, PRECISION_DOUBLE, in_order(inverse), sums,
               field_write(inverse), field_read(T), coefficient, c->twist);
        c->log_det = launch_total(&lat->on, sums);
    }
    return narrowed(c->inverse, precision);
}

double clover_log_det(clover *c, double coefficient, double twist)
{
    clover_inverse(c, coefficient, twist, PRECISION_DOUBLE);
    return c->log_det;
}

static void add_force(const clover *c, field *force, double scale, clover_weights_args args)
{
    const lattice *lat = c->links->lat;
    field *weights = field_new_planes(lat);
    args.weights = field_write(weights);
    launch(&lat->on, clover_weights_variants, PRECISION_DOUBLE, in_order(weights), &args, NULL);
    loops_add_clover_force(force, scale, weights, c->links);
    field_release(weights);
}

/* d ln |det A|^2 = 2 Re tr(A^-1 dA) */
void clover_add_log_det_derivative(clover *c, field *force, double scale, double coefficient,
                                   double twist)
{
    const field *inverse = clover_inverse(c, coefficient, twist, PRECISION_DOUBLE);
    add_force(
        c, force, 2 * scale * coefficient,
        (clover_weights_args){.inverse = field_read(inverse), .even_vectors = inverse->vectors});
}

void clover_add_derivative(const clover *c, field *force, double scale, const field *left,
                           const field *right)
{
    add_force(c, force, scale,
              (clover_weights_args){.left = field_read(left),
                                    .right = field_read(right),
                                    .flavours = left->shape.count});
}
