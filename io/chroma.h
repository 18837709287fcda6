/* io/chroma.h: quark fields in Chroma's conventions. doc/exchange.md gives the map. */
#ifndef IO_CHROMA_H
#define IO_CHROMA_H

#include "io/scidac.h"
#include "lattice/stout.h"
#include "operators/parameters.h"

/* How a quark field came about. */
typedef struct {
    bool is_source;         /* and no solution */
    dirac_parameters quark; /* kappa, twist and csw; kappa is 0 if unknown */
    bool unknown_csw;
    bool overlap; /* then only its mass counts */
    double overlap_mass;
    stout_smearing smearing;
    boundary_phases boundary;
    bool knows_boundary;
    coordinates source;
    bool knows_source;
    bool from_fermions; /* the sources were Chroma's fermions, one for each of its own columns */

    /* In Chroma's own words, which may say more than the above: the description of its record, or
     * else the element PropSource, or NULL. To be freed. */
    char *chroma_xml;
} quark_origin;

/* Chroma twists at most three axes, and gives the others a sign. Not collective. */
bool chroma_has_boundary(boundary_phases boundary);

/* Whether two values of a parameter agree, as far as metadata in single precision can tell. */
bool chroma_same_value(double a, double b);

/* What the file's metadata say. */
quark_origin chroma_origin(lime_file *file);

/* Forget what Chroma has said of the inversion, but not of the source. */
void chroma_keep_only_source(quark_origin *origin);

/* Take the site from Chroma's words, if they give one. */
void chroma_locate_source(quark_origin *origin);

/* Whether the file holds all the columns of a propagator, in one record or in twelve. */
bool chroma_is_propagator(lime_file *file);

/* Whether this is the source of a source-sink pair. */
bool chroma_is_source(const scidac_field *f);

/* The latest propagator that was read, which then serves its other columns. All zero is empty. */
typedef struct {
    payload data;
    scidac_summary summary;
} chroma_cache;

/* Fermion number `index`, or that column of a propagator, in our conventions for this boundary.
 * A file that records another boundary is refused. `source` counts only for a propagator. */
scidac_summary chroma_read(lime_file *file, field *psi, int index, boundary_phases boundary,
                           coordinates source, chroma_cache *cache);

/* A fermion or a propagator on its way to a file. */
typedef struct {
    payload data;
    double jump[AXES]; /* the part of theta that Chroma keeps on the last link */
    coordinates source;
    bool from_fermions;
} chroma_writer;

/* Writes the records ahead of the data. `gauge_xml` describes the links, and may be NULL. */
chroma_writer chroma_begin(lime_file *file, const lattice *lat, int columns, int bits,
                           const quark_origin *origin, const char *gauge_xml);
void chroma_store(const chroma_writer *writer, const field *psi, int column);

/* Once all columns are stored; in any case it releases the writer. */
void chroma_finish(lime_file *file, chroma_writer *writer);

#endif
