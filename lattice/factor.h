/* lattice/factor.h: scalar factors in the plain form that kernels take. */
#ifndef LATTICE_FACTOR_H
#define LATTICE_FACTOR_H

typedef struct {
    double re, im;
} complex_factor;

/* a + b gamma5: one complex number for spins 0 and 1, another for spins 2 and 3. */
typedef struct {
    complex_factor upper, lower;
} chiral_factor;

static inline chiral_factor chiral_number(double re, double im)
{
    const chiral_factor z = {{re, im}, {re, im}};
    return z;
}

/* a + i b gamma5 */
static inline chiral_factor chiral_twist(double a, double b)
{
    const chiral_factor z = {{a, b}, {a, -b}};
    return z;
}

static inline chiral_factor chiral_gamma5(chiral_factor z)
{
    z.lower.re = -z.lower.re;
    z.lower.im = -z.lower.im;
    return z;
}

#endif
