/* solvers/chronology.h: an initial guess for M M^+ x = b from earlier solutions.
 * Brower, Ivanenko, Levi and Orginos, Nucl. Phys. B484 (1997) 353. */
#ifndef SOLVERS_CHRONOLOGY_H
#define SOLVERS_CHRONOLOGY_H

#include "operators/linop.h"

enum { CHRONOLOGY_MAX_DEPTH = 20 };

/* Start with only the depth set. */
typedef struct {
    int depth, count;
    field *past[CHRONOLOGY_MAX_DEPTH]; /* the first k span the latest k solutions */
} chronology;

/* The x in the span of the past solutions that is closest to the solution in the norm of M M^+;
 * zero if there are none. */
void chronology_guess(chronology *c, const linop *M, field *x, const field *b);

void chronology_record(chronology *c, const field *x);

/* Releases its fields. */
void chronology_forget(chronology *c);

#endif
