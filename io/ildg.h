/* io/ildg.h: gauge fields in LIME, as ILDG or SciDAC records, for gauge_file.c. */
#ifndef IO_ILDG_H
#define IO_ILDG_H

#include "io/gauge_file.h"

/* The file's own, or else those assumed. A field of another length is a fault of the file. */
coordinates ildg_extents(lime_file *file, coordinates assumed);

/* Both fill in all of the header but its plaquette. The first reads no links. */
void ildg_peek(lime_file *file, coordinates extent, gauge_header *header);
void ildg_read(lime_file *file, field *links, gauge_header *header);

/* A fault unless the file has a checksum that matches. */
void ildg_check(lime_file *file, const lattice *lat);

void ildg_write(lime_file *file, const field *links, gauge_contents contents);

#endif
