/* invert/source.h: the sources of a run: made, read or saved. */
#ifndef INVERT_SOURCE_H
#define INVERT_SOURCE_H

#include "input/ensemble.h"
#include "io/chroma.h"

/* The sources whose solutions share a file. */
typedef struct {
    ensemble *e;
    int sample, slice;
    int first_index, last_index;
    bool doublet; /* they are for one; a volume source then has both flavours */
    bool overlap; /* a sequential source is made from the solution of an overlap operator */
    int number; /* in the names of the operator's one-flavour solutions, or -1 if they have none */
    chroma_cache *cache; /* may be NULL */
} source_set;

/* Set the slice: as given, at random, or the lowest that has a file. A random one advances the
 * ensemble's stream. */
bool source_settle_slice(source_set *set, failure *why);

/* The part of a file name between the stem and the ending, such as NNNN.TT.II. An index of -1 is
 * left out. The slice of a point source has at least `digits` digits. */
file_name source_label(const source_set *set, int index, int digits);

/* The number of those digits in most names. */
int source_slice_digits(const source_set *set);

/* The file of the solution that a generalised pion source is made from, with this stem. */
file_name source_pion_solution(const source_set *set, const char *stem);

/* Append all that determines the sources. Fails if one cannot be read. */
bool source_describe(char **recipe, const source_set *set, failure *why);

/* Set the site of point sources and, if they are Chroma's, its description of them. */
void source_locate(quark_origin *origin, const source_set *set);

/* Only what the source says of its place. Its text is to be freed. */
quark_origin source_origin(const source_set *set);

/* A new field on all sites, or NULL. */
field *source_make(const source_set *set, int index, failure *why);

/* Write each source that is not there yet. A different file is never replaced. */
bool source_save(const source_set *set, failure *why);

#endif
