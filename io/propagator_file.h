/* io/propagator_file.h: writing sources and solutions, in tmLQCD's layout or in Chroma's.
 * doc/propagators.md lists the records. A field has one flavour, or is a doublet. */
#ifndef IO_PROPAGATOR_FILE_H
#define IO_PROPAGATOR_FILE_H

#include "io/files.h"
#include "io/gauge_file.h"
#include "io/spinor_file.h"

typedef struct {
    lime_file *file;
    const lattice *lat;
    const gauge_header *gauge;
    file_name path;
    int bits, solutions;
    chroma_writer chroma; /* all zero in tmLQCD's layout */
    char *chroma_xml;     /* see quark_origin */
} propagator_writer;

/* The file gets its name only from propagator_finish. Borrows the header of the gauge file,
 * which may be NULL. */
propagator_writer propagator_begin(const lattice *lat, const char *path, const gauge_header *gauge,
                                   int bits);

/* Make it Chroma's fermion (1 column) or propagator (12). Exactly so many solutions must follow, of
 * one flavour and without their sources. */
void propagator_use_chroma(propagator_writer *writer, int columns, const quark_origin *origin);

/* In tmLQCD's layout: keep what Chroma has said of the field, for a conversion to its format. */
void propagator_keep_origin(propagator_writer *writer, const quark_origin *origin);

typedef struct {
    const char *solver;
    double residual2, kappa, mu;
    int iterations;
    bool multi_mass; /* the solution is that of Q Q^+ */
    double first_mu; /* of the masses solved together */
} inverter_info;

/* A solution with an `info` begins a group; the first has one. Unless `source` is NULL, it is
 * stored too, and then must be for every solution of the file. */
void propagator_add(propagator_writer *writer, const field *psi, const field *source,
                    const inverter_info *info);

/* `recipe` says, as text, all that determines the contents. */
bool propagator_finish(propagator_writer *writer, const char *recipe, failure *why);
void propagator_abandon(propagator_writer *writer);

/* A whole file that holds one source. */
bool propagator_write_source(const field *eta, const char *path, const char *recipe, failure *why);

#endif
