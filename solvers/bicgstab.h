/* solvers/bicgstab.h: BiCGstab, van der Vorst, SIAM J. Sci. Stat. Comput. 13 (1992) 631. */
#ifndef SOLVERS_BICGSTAB_H
#define SOLVERS_BICGSTAB_H

#include "solvers/krylov.h"

/* Solve A x = b, restarting from the true residual whenever the inner precision is used up.
 *
 * x holds the initial guess on entry. A breakdown or a divergence ends the solve unconverged, and
 * x is then no worse than the guess. x and b are distinct double fields. Borrows eight fields. */
solve_result bicgstab_solve(const linop *A, field *x, const field *b, solve_goal goal);

#endif
