/* io/propagator_file.h: solutions in tmLQCD's SciDAC layout. doc/files.md lists the records. */
#ifndef IO_PROPAGATOR_FILE_H
#define IO_PROPAGATOR_FILE_H

#include "io/files.h"
#include "io/gauge_file.h"

typedef struct {
    lime_file *file;
    const lattice *lat;
    const gauge_header *gauge;
    file_name path;
    int bits, spinors;
} propagator_writer;

/* The file gets its name only from propagator_finish. Borrows the header of the gauge file. */
propagator_writer propagator_begin(const lattice *lat, const char *path, const gauge_header *gauge,
                                   int bits);

typedef struct {
    const char *solver;
    double residual2, kappa, mu;
    int iterations;
} inverter_info;

/* A spinor with an `info` begins a group; the first spinor has one. */
void propagator_add(propagator_writer *writer, const field *psi, const inverter_info *info);

/* `recipe` says, as text, all that determines the contents. */
bool propagator_finish(propagator_writer *writer, const char *recipe, failure *why);
void propagator_abandon(propagator_writer *writer);

/* Spinor number `index` of a file, from 0, with its checksum verified. */
bool propagator_read(field *psi, const char *path, int index, failure *why);

/* Succeeds if the file was made by this recipe and every spinor in it is intact. */
bool propagator_matches(const field *like, const char *path, const char *recipe, failure *why);

#endif
