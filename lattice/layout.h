/* lattice/layout.h: the order of a rank's sites in memory.
 *
 * The lanes of a vector are the images of one site, its anchor, under a group of even translations
 * of the local lattice. A hop therefore maps a vector to a vector, up to a shuffle of its lanes.
 * The first half of the images is a subgroup, so doubles, with half as many lanes, keep the same
 * order. Even sites come first, by global parity.
 *
 * Where they can, the translations move whole domains, cubes of DOMAIN_SIDE, by an even number of
 * them. All lanes then have the same place in domains of one colour (lattice/domains.h). */
#ifndef LATTICE_LAYOUT_H
#define LATTICE_LAYOUT_H

#include "arch/launch.h"
#include "lattice/coordinates.h"

enum { DOMAIN_SIDE = 4 };

typedef struct site_layout {
    coordinates extent;     /* local */
    int images, image_bits; /* a power of two, and which */
    bool moves_domains;
    coordinates box; /* of the anchors */
    coordinates image[MAX_LANES];
    coordinates anchor[];
} site_layout;

/* Use as many of `lanes` as the extents allow; one extent must be even. `grid` tells which axes are
 * split among ranks, and `origin_parity` is the global parity of the local site 0. */
site_layout *layout_new(coordinates extent, coordinates grid, int origin_parity, int lanes);
void layout_free(site_layout *layout);

/* A copy, as a launch_table. */
const site_layout *layout_for_kernels(const site_layout *layout, const machine *on);

/* The local coordinates of the site at a position in memory. */
ANYWHERE coordinates layout_site(const site_layout *layout, int64_t position)
{
    const int64_t anchor = position >> layout->image_bits;
    coordinates x =
        coordinates_add(layout->anchor[anchor], layout->image[position & (layout->images - 1)]);
    for (int mu = 0; mu < AXES; mu++)
        x.at[mu] -= x.at[mu] >= layout->extent.at[mu] ? layout->extent.at[mu] : 0;
    return x;
}

#endif
