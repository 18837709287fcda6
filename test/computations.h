/* test/computations.h: work that has to come out the same on different machines. */
#ifndef TEST_COMPUTATIONS_H
#define TEST_COMPUTATIONS_H

#include "test/check.h"

/* It is shown each result. Every rank must have the same numbers and bytes, and bytes are the same
 * only on one instruction set. */
typedef struct observer observer;
struct observer {
    void (*field)(observer *o, const field *result);
    void (*number)(observer *o, double result);
    void (*bytes)(observer *o, const void *result, size_t count);
    const fixture *of;
    bool failed;
};

typedef struct {
    const char *name;
    void (*run)(fixture *f, observer *o);
    double accuracy; /* relative, of what it solves for; 0 if all is exact to rounding */
    int most_ranks;  /* 0 for any number */
} computation;

enum { COMPUTATIONS = 15 };
extern const computation computations[COMPUTATIONS];

#endif
