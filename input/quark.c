/* What operators and monomials share: a quark and its solves. */
#include "input/describe.h"

/* The two ways to give a mass. */
typedef struct {
    const char *scaled; /* times 2 kappa */
    const char *plain;
} mass_keys;

static const mass_keys mu = {"2KappaMu", "Mu"}, mu2 = {"2KappaMu2", "Mu2"};
static const mass_keys mu_bar = {"2KappaMuBar", "MuBar"}, eps_bar = {"2KappaEpsBar", "EpsBar"};
static const mass_keys mu_bar2 = {"2KappaMuBar2", "MuBar2"},
                       eps_bar2 = {"2KappaEpsBar2", "EpsBar2"};

/* The setting by which a block gives a mass, or NULL. */
static bool find_mass(const input_setting **found, const input_log *log, const input_block *block,
                      mass_keys keys)
{
    const input_setting *scaled = input_find(block, keys.scaled);
    const input_setting *plain = input_find(block, keys.plain);
    if (scaled && plain)
        return REFUSE(log, plain->line, "%s and %s of line %d give the same mass: remove one",
                      plain->name, scaled->name, scaled->line);
    *found = scaled ? scaled : plain;
    return true;
}

/* 2 kappa times a mass that the block gives by `own`, and the general section by `general`.
 *
 * tmLQCD runs a block without a mass at zero, whatever the general section says. Its author may
 * have meant either, so a scaled mass is never inherited; a plain one is, being new. */
static bool describe_mass(double *mass, const input_document *document, const input_block *block,
                          double kappa, const mass_keys *own, const mass_keys *general)
{
    const input_log *log = &document->log;
    const input_setting *given;
    if (!find_mass(&given, log, block, *own))
        return false;
    if (!given) {
        if (!find_mass(&given, log, input_general(document), *general))
            return false;
        if (given && given->value.number != 0 && !input_key_matches(given->key, own->plain))
            return REFUSE(log, block->line,
                          "%s gives no %s, while line %d has %s = %s: add '%s = ...' to the block, "
                          "with 0 for none",
                          input_block_names[block->type], own->scaled, given->line, given->name,
                          given->value.text, own->scaled);
    }
    *mass = given ? given->value.number : 0;
    if (given && input_key_matches(given->key, own->plain))
        *mass *= 2 * kappa;
    return true;
}

/* In the general section, tmLQCD writes "none" as a negative CSW. */
static bool describe_clover(dirac_parameters *quark, const input_document *document,
                            const input_block *block)
{
    if (!input_key_find("CSW", block->type))
        return true;
    if (block->type == BLOCK_GENERAL) {
        const double csw = input_real_or(block, "CSW", 0);
        quark->csw = csw > 0 ? csw : 0;
        return true;
    }
    const input_block *giver = input_find(block, "CSW") ? block : input_general(document);
    if (!input_find(giver, "CSW") || (giver != block && input_real(giver, "CSW") < 0))
        return REFUSE(
            &document->log, block->line,
            "%s needs a clover coefficient: add 'CSW = ...' to the block or to the general section",
            input_block_names[block->type]);
    quark->csw = input_real(giver, "CSW");
    const input_key *rho = input_key_find("rho", block->type);
    quark->rho = rho && rho->status == INPUT_ACTIVE ? input_real(block, "rho") : 0;
    return true;
}

bool input_describe_quark(dirac_parameters *quark, const input_document *document,
                          const input_block *block, bool even_odd)
{
    const double kappa =
        input_real_or(block, "Kappa", input_real(input_general(document), "Kappa"));
    if (kappa == 0)
        return REFUSE(
            &document->log, block->line,
            "%s needs a positive Kappa: add 'Kappa = ...' to the block or to the general section",
            input_block_names[block->type]);
    *quark = (dirac_parameters){.kappa = kappa,
                                .even_odd = even_odd,
                                .doublet = block->type != BLOCK_GENERAL &&
                                           input_key_find(mu_bar.scaled, block->type)};
    if (!describe_clover(quark, document, block))
        return false;
    if (quark->doublet)
        return describe_mass(&quark->twist, document, block, kappa, &mu_bar, &mu_bar) &&
               describe_mass(&quark->splitting, document, block, kappa, &eps_bar, &eps_bar);
    return !input_key_find(mu.plain, block->type) ||
           describe_mass(&quark->twist, document, block, kappa, &mu, &mu);
}

bool input_describe_denominator(dirac_parameters *quark, const input_document *document,
                                const input_block *block, dirac_parameters numerator)
{
    *quark = numerator;
    if (block->type == BLOCK_CLOVERDETRATIO) {
        quark->rho = input_real(block, "rho2");
        return true;
    }
    quark->kappa = input_real_or(block, "Kappa2", numerator.kappa);
    if (quark->doublet)
        return describe_mass(&quark->twist, document, block, quark->kappa, &mu_bar2, &mu_bar) &&
               describe_mass(&quark->splitting, document, block, quark->kappa, &eps_bar2, &eps_bar);
    return describe_mass(&quark->twist, document, block, quark->kappa, &mu2, &mu);
}

solver_parameters input_describe_solver(const input_document *document, const input_block *block,
                                        const char *precision)
{
    return (solver_parameters){
        .method = input_integer(block, "Solver"),
        .squared_tolerance = input_real(block, precision),
        .relative = input_integer(input_general(document), "UseRelativePrecision"),
        .max_iterations = input_integer(block, "MaxSolverIterations"),
        .one_sum = input_integer(input_general(document), "SingleReductionCG"),
        .wanted = input_describe_multigrid(document),
    };
}
