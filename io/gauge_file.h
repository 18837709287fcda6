/* io/gauge_file.h: gauge configurations. doc/files.md lists the records that are written, and
 * doc/exchange.md the formats that are read. */
#ifndef IO_GAUGE_FILE_H
#define IO_GAUGE_FILE_H

#include "io/scidac.h"

/* The last is ILDG's payload with nothing around it. */
typedef enum {
    GAUGE_ILDG,
    GAUGE_SCIDAC,
    GAUGE_NERSC,
    GAUGE_OPENQCD,
    GAUGE_MILC,
    GAUGE_BARE
} gauge_format;

const char *gauge_format_name(gauge_format format);

/* What a file says beside its links. Each text is NULL if it has none. */
typedef struct {
    gauge_format format;
    int rows;
    bool has_extents;

    /* `verified` is for the file's own checksum. Outside LIME, the one here is that of the same
     * links in an ILDG file of the same precision. */
    scidac_summary data;
    double plaquette; /* of the links */
    bool plaquette_verified;

    char *doubt; /* a sign of damage that a user who knows better may overrule */
    char *xlf_info;
    char *logical_name;
    char *record_xml; /* the writer's own description */
} gauge_header;

/* In any format. Fails unless the extents, any checksum and any plaquette match, and the links are
 * in SU(3). The caller must heed the doubt. */
bool gauge_file_read(field *links, gauge_header *header, const char *path, failure *why);
void gauge_header_release(gauge_header *header);

/* The same without reading the links, so the checksum and the plaquette are those that the file
 * claims, and nothing is verified but its extents and its size. */
bool gauge_file_peek(gauge_header *header, comm *ranks, coordinates extent, const char *path,
                     failure *why);

/* Replace *extent by the file's own, if it has any, and check the file's size against them.
 * All zero stands for none. */
bool gauge_file_extents(coordinates *extent, comm *ranks, const char *path, failure *why);

typedef struct {
    int bits;       /* 32 or 64; openQCD has only 64 */
    bool read_back; /* verify an ILDG file before it gets its name */
    const char *xlf_info, *record_xml;
    const char *logical_name; /* may be NULL */
    gauge_format format;      /* ILDG, or NERSC or openQCD, which have no room for the texts */
} gauge_contents;

/* The name holds the old file, if any, until the new one is complete. */
bool gauge_file_write(const field *links, gauge_contents contents, const char *path, failure *why);

#endif
