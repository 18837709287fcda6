/* What the blocks of tmLQCD's three multigrid solvers say about the one that is built in. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "input/describe.h"

/* A number, or of a list for the levels the first or the last; `otherwise` if it is not given. */
static double entry(const input_block *block, const char *key, bool last, double otherwise)
{
    const input_setting *setting = input_key_find(key, block->type) ? input_find(block, key) : NULL;
    if (!setting || setting->key->form.kind != VALUE_LIST)
        return setting ? setting->value.number : otherwise;
    double value = otherwise;
    for (char *text = (char *)setting->value.text, *end;; text = end + strspn(end, ", \t")) {
        const double number = strtod(text, &end);
        value = end > text && isfinite(number) ? number : value;
        if (end == text || !last)
            return value;
    }
}

static void take_count(int *count, const input_block *block, const char *key)
{
    *count = (int)fmin(fmax(entry(block, key, false, *count), 0), LATTICE_MAX_EXTENT);
}

static double mass_bound(dirac_parameters quark)
{
    return (fabs(quark.twist) - fabs(quark.splitting)) / (2 * quark.kappa);
}

/* A block that is at fault counts as massless, for which the plan suits any quark. */
static double least_mass(const input_document *document)
{
    double least = INFINITY;
    for (const input_block *block = input_general(document);
         (block = input_next(document, block, SCOPE_OPERATORS | SCOPE_MONOMIALS));) {
        dirac_parameters quark;
        if (block->type == BLOCK_GAUGE)
            continue;
        if (!input_describe_quark(&quark, document, block, true))
            return 0;
        least = fmin(least, mass_bound(quark));
        const input_key *second = input_key_find("Kappa2", block->type);
        if (second && second->status == INPUT_ACTIVE)
            least = input_describe_denominator(&quark, document, block, quark)
                        ? fmin(least, mass_bound(quark))
                        : 0;
    }
    return isfinite(least) ? least : 0;
}

multigrid_parameters input_describe_multigrid(const input_document *document)
{
    static const char *const side[AXES][3] = {{"NoBlocksT", "MGBlockT", "MGBlockSizesT"},
                                              {"NoBlocksX", "MGBlockX", "MGBlockSizesX"},
                                              {"NoBlocksY", "MGBlockY", "MGBlockSizesY"},
                                              {"NoBlocksZ", "MGBlockZ", "MGBlockSizesZ"}};
    multigrid_parameters mg = {.least_mass = least_mass(document)};
    for (const input_block *block = input_general(document); block;
         block = input_next(document, block, SCOPE_RANGE(BLOCK_DEFLATION, BLOCK_QUDA))) {
        for (int mu = 0; mu < AXES; mu++) {
            take_count(&mg.blocks_in_a_box.at[mu], block, side[mu][0]);
            take_count(&mg.block.at[mu], block, side[mu][1]);
            take_count(&mg.block.at[mu], block, side[mu][2]);
        }
        take_count(&mg.levels, block, "MGNumberOfLevels");
        take_count(&mg.vectors, block, "DeflationSubspaceDimension");
        take_count(&mg.vectors, block, "MGNumberOfVectors");
        take_count(&mg.setup_rounds, block, "NsmoothSubspace");
        take_count(&mg.setup_rounds, block, "MGSetupIter");
        take_count(&mg.shifts, block, "MGNumberOfShifts");
        mg.shifts_below = entry(block, "MGMMSMass", false, mg.shifts_below);
        mg.coarse_twist_factor = entry(block, "MGCoarseMuFactor", true, mg.coarse_twist_factor);
    }
    return mg;
}

bool input_names_multigrid(const input_document *document)
{
    for (const input_block *block = document->block; block < document->block + document->blocks;
         block++)
        for (const input_setting *s = block->first; s; s = s->next)
            if (!s->overridden &&
                (input_key_matches(s->key, "Solver") || input_key_matches(s->key, "HB_Solver")) &&
                solver_names_multigrid((int)s->value.number))
                return true;
    return false;
}
