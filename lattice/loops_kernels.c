#include "lattice/loops_kernels.h"

#include "arch/kernel.h"
#include "lattice/halo_lanes.h"
#include "lattice/su3_lanes.h"

/* One copy of each product keeps the kernels inside the instruction cache. */
#define PRODUCT(name, form, add)                                   \
    OUT_OF_LINE void name(lane *out, const lane *a, const lane *b) \
    {                                                              \
        matrix_product(out, form, a, b, add);                      \
    }
PRODUCT(set_ab, PRODUCT_AB, false)
PRODUCT(set_a_bdag, PRODUCT_A_BDAG, false)
PRODUCT(set_adag_b, PRODUCT_ADAG_B, false)
PRODUCT(add_ab, PRODUCT_AB, true)
PRODUCT(add_a_bdag, PRODUCT_A_BDAG, true)
PRODUCT(add_adag_b, PRODUCT_ADAG_B, true)

/* Hardware prefetchers do not follow these strides, so each read asks for the next vector's. */
INLINE const lane *neighbour(const shifted_field *f, int64_t v, int direction, lane *scratch,
                             int count)
{
    lane_prefetch(shifted_next(f, v, direction), count);
    return shifted_neighbour(f, v, direction, scratch, count);
}

INLINE lane *own(void *data, int64_t v, int elements, int element, int count)
{
    lane *x = (lane *)data + (v * elements + element) * count;
    lane_prefetch(x + elements * count, count);
    return x;
}

typedef struct {
    const lane *first[2], *second[2];
    lane path[2][MATRIX_REALS];
    lane scratch[2][MATRIX_REALS];
} cell;

INLINE void cell_load(cell *c, const plane_fields *plane, int64_t v)
{
    for (int s = 0; s < 2; s++) {
        lane_prefetch(shifted_here(&plane->links, v + 1, plane->axis[s]), MATRIX_REALS);
        c->first[s] = shifted_here(&plane->links, v, plane->axis[s]);
        c->second[s] =
            neighbour(&plane->links, v, FORWARD(plane->axis[s]), c->scratch[s], MATRIX_REALS);
        set_ab(c->path[s], c->first[s], c->second[s]);
    }
}

/* Path s with a detour round the cell beyond its second link. */
INLINE void second_detour(lane *out, const cell *c, const plane_fields *plane, int64_t v, int s)
{
    lane scratch[MATRIX_REALS];
    set_ab(out, c->first[s],
           neighbour(&plane->staples, v, FORWARD(plane->axis[s]), scratch, MATRIX_REALS));
}

INLINE void matrix_scale(lane *out, double weight, const lane *m)
{
    UNROLL
    for (int i = 0; i < MATRIX_REALS; i++)
        out[i] = lane_of(weight) * m[i];
}

KERNEL(cell_staples, 0)
{
    cell c;
    cell_load(&c, &a->plane, v);
    for (int s = 0; s < 2; s++) {
        lane *other = c.path[!s];
        matrix_scale(other, a->weight, other);
        set_a_bdag(own(a->staples, v, CELL_LINKS, FIRST_STAPLE(s), MATRIX_REALS), other,
                   c.second[s]);
        set_adag_b(own(a->staples, v, CELL_LINKS, SECOND_STAPLE(s), MATRIX_REALS), c.first[s],
                   other);
    }
}

KERNEL(cell_loops, 2)
{
    cell c;
    cell_load(&c, &a->plane, v);
    term[0] = complex_dot_re(c.path[0], c.path[1], MATRIX_NUMBERS);
    for (int s = 0; s < 2 && a->plane.staples.data; s++) {
        lane detour[MATRIX_REALS];
        second_detour(detour, &c, &a->plane, v, s);
        term[1] += complex_dot_re(detour, c.path[!s], MATRIX_NUMBERS);
    }
}

/* The loops through a link that have this cell beside it: out along its own path, with at most a
 * detour at the path's other link, and back along the other path, with at most one detour in all.
 */
KERNEL(cell_force, 0)
{
    const plane_fields *plane = &a->plane;
    const bool rectangles = plane->staples.data;
    cell c;
    cell_load(&c, plane, v);

    lane any_way[2][MATRIX_REALS], detour[2][MATRIX_REALS], scratch[2][MATRIX_REALS];
    const lane *first_staple[2] = {NULL, NULL};
    for (int s = 0; s < 2; s++) {
        matrix_scale(any_way[s], a->plaquette_weight, c.path[s]);
        if (!rectangles)
            continue;
        second_detour(detour[s], &c, plane, v, s);
        UNROLL
        for (int i = 0; i < MATRIX_REALS; i++)
            any_way[s][i] += detour[s][i];
        first_staple[s] =
            neighbour(&plane->staples, v, BACKWARD(plane->axis[!s]), scratch[s], MATRIX_REALS);
        add_ab(any_way[s], first_staple[s], c.second[s]);
    }

    for (int s = 0; s < 2; s++) {
        lane loop[MATRIX_REALS], staple[MATRIX_REALS], second[ALGEBRA_REALS] = {{0}};
        set_a_bdag(loop, c.path[s], any_way[!s]);
        set_adag_b(staple, c.first[s], any_way[!s]);
        if (rectangles) {
            add_a_bdag(loop, detour[s], c.path[!s]);
            add_adag_b(staple, first_staple[s], c.path[!s]);
        }
        algebra_add_derivative(own(a->force, v, AXES, plane->axis[s], ALGEBRA_REALS),
                               lane_of(a->scale), loop);
        set_a_bdag(loop, c.second[s], staple);
        algebra_add_derivative(second, lane_of(a->scale), loop);
        lanes_copy(own(a->second_force, v, 2, s, ALGEBRA_REALS), second, ALGEBRA_REALS);
    }
}

KERNEL(collect_force, 0)
{
    for (int s = 0; s < 2; s++) {
        lane scratch[ALGEBRA_REALS];
        const lane *part =
            neighbour(&a->second_force, v, BACKWARD(a->axis[s]), scratch, ALGEBRA_REALS);
        lane *force = own(a->force, v, AXES, a->axis[!s], ALGEBRA_REALS);
        UNROLL
        for (int i = 0; i < ALGEBRA_REALS; i++)
            force[i] += part[i];
    }
}
