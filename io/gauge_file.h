/* io/gauge_file.h: ILDG gauge configurations. doc/files.md lists their records. */
#ifndef IO_GAUGE_FILE_H
#define IO_GAUGE_FILE_H

#include "io/scidac.h"

/* What a file says beside its links. Each text is NULL if it has none. */
typedef struct {
    scidac_summary data;
    bool had_checksum; /* its other records are those of programs that always write one */
    char *xlf_info;
    char *logical_name;
    char *record_xml; /* the writer's own description */
} gauge_header;

/* Fails unless the extents and any checksum match and the links are in SU(3). */
bool gauge_file_read(field *links, gauge_header *header, const char *path, failure *why);
void gauge_header_release(gauge_header *header);

typedef struct {
    int bits;       /* 32 or 64 */
    bool read_back; /* verify the file before it gets its name */
    const char *xlf_info, *record_xml;
} gauge_contents;

/* The name holds the old file, if any, until the new one is complete. */
bool gauge_file_write(const field *links, gauge_contents contents, const char *path, failure *why);

#endif
