/* io/payload.h: this rank's sites as they lie in a file. */
#ifndef IO_PAYLOAD_H
#define IO_PAYLOAD_H

#include "arch/shared_file.h"
#include "lattice/field.h"
#include "lattice/parameters.h"

/* IEEE numbers of 32 or 64 bits. */
typedef struct {
    int bits;
    bool little_endian;
} number_format;

void numbers_encode(number_format format, void *bytes, const double *values, int count);
void numbers_decode(number_format format, double *values, const void *bytes, int count);

/* A word of 32 bits, at any address. */
uint32_t word_decode(bool little_endian, const void *bytes);

/* A box of the lattice. */
typedef struct {
    coordinates origin, extent;
} region;

/* Headers and messages list the axes as x, y, z, t. */
static inline int listed_axis(int position)
{
    return (AXIS_X + position) % AXES;
}

/* Such as 4x6x4x8. */
typedef struct {
    char text[96];
} extents_text;
extents_text extents_format(coordinates extent);

/* From a header's numbers, which must be those of a lattice that maxtwist can hold. */
bool extents_from_list(coordinates *extent, const int64_t listed[AXES], failure *why);

/* Fails unless the file's extents are the lattice's. */
bool extents_match(coordinates extent, coordinates wanted, failure *why);

/* Sites run with x fastest, then y, z and t. */
typedef struct {
    const lattice *lat;
    number_format numbers;
    int reals;   /* on a site */
    region part; /* this rank's share of what the file covers, in local coordinates */
    file_box box;
    unsigned char *bytes; /* undefined at first */
} payload;

/* For a file that covers this region, or the whole lattice if that is NULL. */
payload payload_new(const lattice *lat, const region *covered, int reals, number_format numbers);
void payload_release(payload *p); /* one that is all zero is ignored */

/* The bytes of a local site; NULL if the file does not cover it. */
unsigned char *payload_site(const payload *p, coordinates x);

/* The pair of sums that SciDAC and MILC use: the XOR of words, word n rotated left by n mod 29 and
 * by n mod 31. Sites count by their place in the whole lattice. */
typedef struct {
    uint32_t a, b;
} rotated_sums;

rotated_sums payload_sums_of_crcs(const payload *p);  /* a word is the CRC-32 of a site */
rotated_sums payload_sums_of_words(const payload *p); /* the words of the numbers themselves */

/* Fails unless they are equal. */
bool sums_match(rotated_sums found, rotated_sums stored, failure *why);

/* The sum of those words, modulo 2^32. */
uint32_t payload_word_total(const payload *p);

/* Links lie in the order x, y, z, t, with two or three rows; the third is made from the others. */
enum { ROW_REALS = MATRIX_REALS / 3 };
payload payload_of_links(const field *links, int bits);
void payload_to_links(field *links, const payload *p);

/* The rows for which links in either precision have this length, or else 0. */
int gauge_rows_for(int64_t bytes, coordinates extent);

payload payload_of_spinor(const field *psi, int bits);

/* The spinor with this number on each site; zero where the file has no sites. */
void payload_to_spinor(field *psi, const payload *p, int which);

/* A new one with the same numbers. */
payload payload_with_bits(const payload *p, int bits);

/* A number for each local site, by coordinates_index; to be freed. */
double *site_numbers(const field *f, double (*of_site)(const double *values));

#endif
