/* io/scidac.h: a field as a LIME record, with the records that describe it and its checksum.
 * Numbers are big-endian. */
#ifndef IO_SCIDAC_H
#define IO_SCIDAC_H

#include "io/lime.h"
#include "io/payload.h"

#define SCIDAC_DATA "scidac-binary-data"
#define ILDG_DATA "ildg-binary-data"

typedef rotated_sums scidac_checksum;

enum { PROPAGATOR_COLUMNS = 12, PROPAGATOR_REALS = PROPAGATOR_COLUMNS * SPINOR_REALS };

/* A binary record, and what the records before it say. Texts last until the file is closed. */
typedef struct {
    const lime_record *data, *checksum; /* the latter may be NULL */
    const char *private_xml, *user_xml; /* either may be NULL */
    int bits, reals;                    /* the latter on a site; each 0 unless stated */
} scidac_field;

/* Step to the next field, or from an all-zero one to the first. False if there is none. */
bool scidac_next(lime_file *file, scidac_field *f);

/* The numbers that a quark field has on a site. */
static inline int scidac_spinor_reals(const scidac_field *f)
{
    return f->reals == PROPAGATOR_REALS ? PROPAGATOR_REALS : SPINOR_REALS;
}

/* Whether there are records by which tmLQCD announces spinors. */
bool scidac_has_etmc_labels(const lime_file *file);

/* By those, or by the size of a site; Chroma's names for the types tell nothing. */
bool scidac_holds_spinors(lime_file *file);

/* All zero if no record gives them. Records that disagree are a fault of the file. */
coordinates scidac_extents(lime_file *file);

/* A fault if the file gives other extents. */
void scidac_check_extents(lime_file *file, coordinates wanted);

/* Whether the field is said to cover only a box of the lattice. */
bool scidac_is_partial(const scidac_field *f);

typedef struct {
    int bits;
    scidac_checksum checksum; /* of the data */
    bool verified;            /* the file has a checksum too, and it is the same */
} scidac_summary;

/* The precision of a field with so many numbers on each site of the region, which follows from its
 * length. A length that fits neither precision, or not the stated one, is a fault of the file. */
int scidac_bits(lime_file *file, const scidac_field *f, coordinates extent, int reals);

/* Read the sites and verify any checksum. After a fault there are no bytes. */
payload scidac_load(lime_file *file, const scidac_field *f, const lattice *lat, int reals,
                    scidac_summary *summary);

/* The same, only for the verdict. */
scidac_summary scidac_check(lime_file *file, const scidac_field *f, const lattice *lat, int reals);

/* What a checksum record holds. One that cannot be read is a fault of the file. */
scidac_checksum scidac_read_checksum(lime_file *file, const lime_record *record);

/* The four records with which QIO and Chroma need a file to begin, for one field with so many
 * numbers on a site. Text that is not well-formed XML is escaped. */
void scidac_write_heading(lime_file *file, const lattice *lat, int reals, int bits,
                          const char *file_xml, const char *record_xml);

/* The record and then its checksum, which ends the message. Releases the payload. */
void scidac_write(lime_file *file, const char *type, int flags, payload p);
void scidac_write_checksum(lime_file *file, const char *type, scidac_checksum checksum);

/* The elements lx, ly, lz and lt, a line each, to be freed. */
char *scidac_extents_xml(const lattice *lat);

#endif
