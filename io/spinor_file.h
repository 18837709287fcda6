/* io/spinor_file.h: reading sources and solutions, in tmLQCD's layout or in Chroma's. */
#ifndef IO_SPINOR_FILE_H
#define IO_SPINOR_FILE_H

#include "io/chroma.h"

/* Records of tmLQCD's layout, and our own. */
#define SOURCE_FORMAT_RECORD "etmc-source-format"
#define SINK_FORMAT_RECORD "etmc-propagator-format"
#define GAUGE_CHECKSUM_RECORD "gauge-scidac-checksum-copy"
#define RECIPE_RECORD "maxtwist-recipe"
#define CHROMA_RECORD "maxtwist-chroma-xml"
#define PAIRS_LABEL "DiracFermion_Source_Sink_Pairs"

/* In a recipe: how the line of a source file begins, and how it ends if that is one of Chroma's
 * fermions and stands for an index. */
#define SOURCE_FILE_LABEL "source file checksum = "
#define FERMION_MARK ", Chroma's fermion"

/* Whether only some of its source files are such. Their solutions make no propagator of Chroma's,
 * since some are numbered by its spins and some by ours. */
bool recipe_mixes_bases(const char *recipe);

/* A file with scidac-private-record-xml and none of tmLQCD's labels has Chroma's conventions. */
bool spinor_file_is_chroma(lime_file *file);

/* Whether this field, number `position` of its file, is the source of a pair. */
bool spinor_file_is_source(lime_file *file, const scidac_field *f, int position);

/* What the file says of itself. */
quark_origin spinor_file_origin(lime_file *file);

/* The first site on which the spinor is largest. It stands in for the site of a source that its
 * file does not give: a point, a smeared point and their solutions all peak there. */
coordinates spinor_peak(const field *psi);

typedef struct {
    int index;                    /* from 0; counts flavours, but not the sources of pairs */
    bool allow_unchecked;         /* a checksum that is there is verified all the same */
    const scidac_checksum *gauge; /* unless NULL, a file that names other links is refused */

    /* Only for Chroma's files. */
    boundary_phases boundary;
    const coordinates
        *source;         /* of a propagator; if NULL, the file's, or else the first column's peak */
    int column;          /* takes the place of the first index, in a whole propagator */
    bool needs_columns;  /* any other file is refused */
    chroma_cache *cache; /* may be NULL */
} spinor_request;

/* One flavour of a source or a solution, in our conventions, and the checksum of its record. */
scidac_checksum spinor_file_read(lime_file *file, field *psi, spinor_request wanted);

/* The same, from opening to closing. */
bool propagator_read(field *psi, scidac_checksum *checksum, const char *path, spinor_request wanted,
                     failure *why);

/* Succeeds if the file was made by this recipe and every spinor in it is intact. */
bool propagator_matches(const lattice *lat, const char *path, const char *recipe, failure *why);

#endif
