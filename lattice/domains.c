#include "lattice/domains.h"

#include <assert.h>
#include <stdlib.h>

#include "lattice/stencil.h"

/* Of one parity. */
enum { BUNDLE_VECTORS = DOMAIN_SIDE * DOMAIN_SIDE * DOMAIN_SIDE * DOMAIN_SIDE / 2 };

struct domains {
    const machine *on;
    int lanes;
    int64_t bundles, bundles_a_turn; /* of one colour */
    const uint32_t *list;            /* [parity][colour][bundle][vector] */
    const uint32_t *successors;
};

static coordinates in_domains(coordinates x)
{
    for (int mu = 0; mu < AXES; mu++)
        x.at[mu] /= DOMAIN_SIDE;
    return x;
}

/* Where the list has the even vectors of each domain in the box of the anchors. */
static int64_t *first_places(const lattice *lat, int64_t bundles)
{
    const coordinates box = in_domains(lat->layout->box), origin = in_domains(lat->origin);
    int64_t *place = NEW(int64_t, DOMAIN_COLOURS * bundles), next[DOMAIN_COLOURS] = {0, bundles};
    for (int64_t n = 0; n < DOMAIN_COLOURS * bundles; n++) {
        const int colour = coordinates_parity(coordinates_add(origin, coordinates_of(n, box)));
        place[n] = next[colour]++ * BUNDLE_VECTORS;
    }
    return place;
}

static uint32_t *list_vectors(const lattice *lat, int64_t bundles)
{
    const site_layout *layout = lat->layout;
    const int64_t vectors = DOMAIN_COLOURS * bundles * BUNDLE_VECTORS;
    uint32_t *list = NEW(uint32_t, 2 * vectors);
    for (int64_t first = 0; first <= vectors; first += vectors) {
        int64_t *place = first_places(lat, bundles);
        for (int64_t v = first; v < first + vectors; v++) {
            const int64_t n =
                coordinates_index(in_domains(layout->anchor[v]), in_domains(layout->box));
            list[first + place[n]++] = (uint32_t)v;
        }
        free(place);
    }
    return list;
}

bool domains_fit(const lattice *lat)
{
    return lat->layout->moves_domains;
}

domains *domains_new(const lattice *lat)
{
    assert(domains_fit(lat));
    const stencil *s = lat->stencil[PRECISION_SINGLE];
    const int64_t bundles = s->vectors / BUNDLE_VECTORS / DOMAIN_COLOURS, count = 2 * s->vectors;
    uint32_t *list = list_vectors(lat, bundles), *successors = NEW(uint32_t, count);
    for (int64_t i = 0; i < count; i++)
        successors[list[i]] = list[i + 1 < count ? i + 1 : i];
    domains *d = NEW(domains, 1);
    *d = (domains){&lat->on,
                   s->lanes,
                   bundles,
                   lat->on.device ? bundles : lat->on.threads,
                   launch_table(&lat->on, list, count * sizeof *list),
                   launch_table(&lat->on, successors, count * sizeof *successors)};
    return d;
}

void domains_free(domains *d)
{
    if (!d)
        return;
    launch_table_free(d->on, d->successors);
    launch_table_free(d->on, d->list);
    free(d);
}

int domains_turns(const domains *d)
{
    return (int)((d->bundles + d->bundles_a_turn - 1) / d->bundles_a_turn);
}

kernel_range domains_vectors(const domains *d, int colour, int turn, parity_type parity)
{
    const int64_t first = ((int64_t)parity * DOMAIN_COLOURS + colour) * d->bundles;
    const int64_t begin = turn * d->bundles_a_turn;
    const int64_t end = turn + 1 < domains_turns(d) ? begin + d->bundles_a_turn : d->bundles;
    return (kernel_range){(first + begin) * BUNDLE_VECTORS, (first + end) * BUNDLE_VECTORS, d->list,
                          .live_lanes = d->lanes};
}

const uint32_t *domains_successors(const domains *d)
{
    return d->successors;
}
