#include "tools/maxtwist/extents.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/text.h"

bool option_axes(double value[AXES], const char *option, int argc, char **argv, failure *why)
{
    double listed[AXES];
    char *text = text_copy(optarg);
    const bool apart = text_reals(optarg, listed, 1) && !strpbrk(optarg, "xX");
    for (int i = 1; apart && i < AXES && optind < argc; i++)
        text_add(&text, " %s", argv[optind++]);
    for (char *mark = text; (mark = strpbrk(mark, ",xX\u00d7"));)
        *mark = ' ';
    const bool ok = text_reals(text, listed, AXES);
    free(text);
    for (int i = 0; ok && i < AXES; i++)
        value[listed_axis(i)] = listed[i];
    return ok ||
           FAIL(why, "%s takes four numbers, for x, y, z and t, with commas between; not '%s'",
                option, optarg);
}

bool option_site(coordinates *site, const char *option, int argc, char **argv, failure *why)
{
    double value[AXES];
    if (!option_axes(value, option, argc, argv, why))
        return false;
    for (int mu = 0; mu < AXES; mu++) {
        if (value[mu] < 0 || value[mu] > LATTICE_MAX_EXTENT || value[mu] != round(value[mu]))
            return FAIL(why, "%s takes whole numbers up to %d, not %g", option, LATTICE_MAX_EXTENT,
                        value[mu]);
        site->at[mu] = (int)value[mu];
    }
    return true;
}

bool option_extents(coordinates *extent, int argc, char **argv, failure *why)
{
    if (!option_site(extent, "--extents", argc, argv, why))
        return false;
    int64_t listed[AXES];
    for (int i = 0; i < AXES; i++)
        listed[i] = extent->at[listed_axis(i)];
    return extents_from_list(extent, listed, why) || FAIL(why, "--extents: %s", why->text);
}

lattice *lattice_for_file(comm *ranks, const file_survey *survey, coordinates grid,
                          const char *path, failure *why)
{
    machine on = machine_of_processors(ranks, 0);
    if (!transport_choose(&on.puts, ranks, why))
        return NULL;
    lattice *lat = lattice_new(on, survey->extent, grid, why);
    if (!lat)
        failure_describe(why, "cannot read %s: %s", path, why->text);
    return lat;
}
