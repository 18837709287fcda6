/* test/check_formats.c: other codes' files are read as they mean them, or refused with the cause.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/conversion.h"
#include "io/inspection.h"
#include "io/propagator_file.h"
#include "io/text.h"
#include "test/foreign.h"

static const coordinates extent = {{8, 2, 4, 6}}, source = {{5, 1, 2, 3}};
static const boundary_phases antiperiodic = {{1, 0, 0, 0}};

/* The fixture, on a small lattice and with two names for files. */
typedef struct {
    fixture *f;
    plain_field U;
    file_name path, other;
} bench;

static bench bench_of(void **state)
{
    fixture *f = *state;
    fixture_set_lattice(f, extent);
    const char *folder = fixture_folder(f);
    return (bench){f, plain_of(f, f->links), file_name_of("%s/a", folder),
                   file_name_of("%s/b", folder)};
}

static bool inspect(file_findings *found, const bench *b, const char *path, failure *why)
{
    file_survey survey;
    *found = (file_findings){0};
    return survey_file(&survey, b->f->on.ranks, path, extent, why) &&
           inspect_file(found, b->f->lat, survey.kind, path, why);
}

static void assert_file_refused(const bench *b, const char *cause)
{
    file_findings found;
    failure why;
    assert_refused(inspect(&found, b, b->path.text, &why), why, cause);
    assert_non_null(strstr(why.text, b->path.text));
}

static void assert_links_read(const bench *b, gauge_format format, foreign_numbers numbers,
                              bool verified)
{
    gauge_header header;
    failure why;
    field_zero(b->f->links);
    assert_succeeds(inspect_links(b->f->links, &header, b->path.text, &why), why);
    const gauge_header found = header;
    gauge_header_release(&header);

    /* A third row is the sum of two products of rounded numbers. */
    const double rounding = numbers.bits == 64 ? DBL_EPSILON : FLT_EPSILON;
    assert_below(plain_deviation(b->f->links, b->U),
                 numbers.bits == 64 && numbers.rows == 3 ? 0 : 8 * rounding);
    assert_below(fabs(found.plaquette - foreign_plaquette(b->U)), 8 * rounding);
    assert_int_equal(found.format, format);
    assert_int_equal(found.data.bits, numbers.bits);
    assert_int_equal(found.rows, numbers.rows);
    assert_int_equal(found.data.verified, verified);
}

static char *contents_of(const bench *b, const char *path, size_t *length)
{
    failure why;
    char *bytes = fixture_own(b->f, file_read(b->f->on.ranks, path, 2 << 20, length, &why), free);
    assert_succeeds(bytes, why);
    return bytes;
}

static void patch(const bench *b, long offset, const void *bytes, size_t length)
{
    FILE *file = fopen(b->path.text, "r+b");
    assert_int_equal(fseek(file, offset, SEEK_SET), 0);
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
}

/* Overwrite the first such text with one that is no longer. */
static void replace(const bench *b, const char *old, const char *new)
{
    size_t length;
    const char *bytes = contents_of(b, b->path.text, &length);
    const char *found = memmem(bytes, length, old, strlen(old));
    assert_non_null(found);
    patch(b, found - bytes, new, strlen(new));
}

static const foreign_numbers kinds[] = {
    {64, 3, false}, {64, 2, false}, {32, 3, false}, {32, 2, false}};

static void ildg_is_read_with_any_records_and_rows(void **state)
{
    const bench b = bench_of(state);
    static const int sets[] = {WITH_SCIDAC | WITH_ILDG_FORMAT | WITH_CHECKSUM,
                               WITH_ILDG_FORMAT | WITH_CHECKSUM, WITH_ILDG_FORMAT, WITH_LIME, 0};
    for (size_t k = 0; k < ROWS(kinds); k++)
        for (size_t i = 0; i < ROWS(sets); i++) {
            foreign_ildg(b.path.text, b.U, kinds[k], sets[i]);
            assert_links_read(&b, sets[i] ? GAUGE_ILDG : GAUGE_BARE, kinds[k],
                              sets[i] & WITH_CHECKSUM);
            file_survey survey;
            failure why;
            assert_int_equal(
                survey_file(&survey, b.f->on.ranks, b.path.text, (coordinates){{0}}, &why),
                (sets[i] & WITH_ILDG_FORMAT) != 0);
        }
    foreign_ildg(b.path.text, b.U, kinds[0], WITH_SCIDAC | WITH_CHECKSUM);
    assert_links_read(&b, GAUGE_SCIDAC, kinds[0], true);
}

static void nersc_is_read_in_any_order_and_spelling(void **state)
{
    const bench b = bench_of(state);
    for (size_t k = 0; k < 2 * ROWS(kinds); k++) {
        const foreign_numbers numbers = {kinds[k / 2].bits, kinds[k / 2].rows, k % 2};
        const char *order = numbers.little_endian ? "LITTLE" : "BIG";
        foreign_nersc(b.path.text, b.U, numbers, file_name_of("IEEE%d%s", numbers.bits, order).text,
                      "%s = %s\n");
        assert_links_read(&b, GAUGE_NERSC, numbers, true);
        foreign_nersc(b.path.text, b.U, numbers, file_name_of("IEEE%d", numbers.bits).text,
                      " %s\t=%s \r\n");
        assert_links_read(&b, GAUGE_NERSC, numbers, true);
    }
    foreign_nersc(b.path.text, b.U, kinds[3], NULL, "%s = %s\n");
    assert_links_read(&b, GAUGE_NERSC, kinds[3], true);
}

static void milc_and_openqcd_are_read(void **state)
{
    const bench b = bench_of(state);
    for (int little = 0; little < 2; little++) {
        foreign_milc(b.path.text, b.U, little);
        assert_links_read(&b, GAUGE_MILC, kinds[2], true);
    }
    foreign_openqcd(b.path.text, b.U);
    assert_links_read(&b, GAUGE_OPENQCD, kinds[0], false);
}

static void write_format(const bench *b, gauge_format format)
{
    if (format == GAUGE_NERSC)
        foreign_nersc(b->path.text, b->U, kinds[0], "IEEE64BIG", "%s = %s\n");
    else if (format == GAUGE_MILC)
        foreign_milc(b->path.text, b->U, false);
    else if (format == GAUGE_OPENQCD)
        foreign_openqcd(b->path.text, b->U);
    else
        foreign_ildg(b->path.text, b->U, kinds[0],
                     WITH_SCIDAC | WITH_CHECKSUM | (format == GAUGE_ILDG ? WITH_ILDG_FORMAT : 0));
}

static void each_format_is_refused_when_cut_altered_or_misshapen(void **state)
{
    const bench b = bench_of(state);
    fixture_set_lattice(b.f, (coordinates){{8, 4, 2, 6}});
    field *turned = b.f->links;
    fixture_set_lattice(b.f, extent);
    for (gauge_format format = GAUGE_ILDG; format < GAUGE_BARE; format++) {
        gauge_header header;
        failure why;
        write_format(&b, format);
        assert_refused(gauge_file_read(turned, &header, b.path.text, &why), why,
                       "it is 2x4x6x8, the run is 4x2x6x8");

        /* In openQCD's file this moves one number by about 1e-6, which leaves it unitary. */
        size_t length;
        const long place = 50004;
        const char altered = (char)(contents_of(&b, b.path.text, &length)[place] ^ 1);
        patch(&b, place, &altered, 1);
        assert_file_refused(&b, format == GAUGE_OPENQCD ? "plaquette" : "checksum");
        assert_int_equal(truncate(b.path.text, (off_t)length - 9), 0);
        assert_file_refused(&b, "cut short");
    }
}

static void a_wrong_header_is_refused(void **state)
{
    const bench b = bench_of(state);
    static const struct {
        gauge_format format;
        const char *old, *new, *cause;
    } cases[] = {
        {GAUGE_NERSC, "DIMENSION_1 = 2\nDIMENSION_2 = 4", "DIMENSION_1 = 4\nDIMENSION_2 = 2",
         "is 4x2"},
        {GAUGE_NERSC, "DIMENSION_4 = 8", "DIMENSION_4=888", "cut short, or its header is wrong"},
        {GAUGE_NERSC, "DIMENSION_4 = 8", "DIMENSION_4 = 6", "too long"},
        {GAUGE_NERSC, "DIMENSION_4 = 8", "DIMENSION_4 =-8", "extents must be even"},
        {GAUGE_NERSC, "DIMENSION_4", "DIMENSION_5", "has no DIMENSION_4"},
        {GAUGE_NERSC, "DIMENSION_4", "DIMENSION_3", "two values of DIMENSION_3"},
        {GAUGE_NERSC, "SU3", "SU2", "DATATYPE = 4D_SU2"},
        {GAUGE_NERSC, "IEEE64", "CRAY64", "FLOATING_POINT = CRAY64"},
        {GAUGE_NERSC, "PLAQUETTE = ", "PLAQUETTE = 1", "plaquette"},
        {GAUGE_NERSC, "LINK_TRACE = ", "LINK_TRACE = 1", "mean trace"},
        {GAUGE_NERSC, "END_HEADER", "END_HEADEX", "no line END_HEADER"},
        {GAUGE_ILDG, "<lx>2", "<lx>4", "records disagree"},
        {GAUGE_ILDG, "<precision>64", "<precision>32", "said to have 32 bits"},
        {GAUGE_ILDG, "scidac-checksum", "scidac-checksun", "checksum is missing"},
        {GAUGE_SCIDAC, "6 8 <", "6 88<", "2x4x6x88 sites need"},
        {GAUGE_SCIDAC, "<volfmt>0", "<volfmt>1", "several files"},
    };
    for (size_t i = 0; i < ROWS(cases); i++) {
        write_format(&b, cases[i].format);
        replace(&b, cases[i].old, cases[i].new);
        assert_file_refused(&b, cases[i].cause);
    }

    failure why;
    const gauge_contents stale = {64, .xlf_info = "plaquette = 0.5\n"};
    assert_succeeds(gauge_file_write(b.f->links, stale, b.path.text, &why), why);
    assert_file_refused(&b, "not the stored 0.5 of its xlf-info");

    for (int64_t site = 7 * 2 * 4 * 6; site < coordinates_volume(extent); site++)
        b.U.link[site * AXES + AXIS_T] = (plain_matrix){0};
    write_format(&b, GAUGE_OPENQCD);
    assert_file_refused(&b, "open boundaries");
}

static void assert_converts(const bench *b, conversion job, bool links)
{
    failure why;
    char *assumed = NULL;
    assert_succeeds(links ? convert_links(b->f->lat, &job, &why)
                          : convert_spinors(b->f->lat, &job, &assumed, &why),
                    why);
    assert_null(assumed);
}

static void links_are_written_as_others_do(void **state)
{
    const bench b = bench_of(state);
    static const gauge_format formats[] = {GAUGE_NERSC, GAUGE_OPENQCD};
    const size_t links = b.U.reals * sizeof(double);
    for (size_t i = 0; i < ROWS(formats); i++) {
        size_t length, expected_length;
        write_format(&b, formats[i]);
        const char *expected = contents_of(&b, b.path.text, &expected_length);
        assert_converts(&b, (conversion){b.path.text, b.other.text, .format = GAUGE_ILDG}, true);
        assert_converts(&b, (conversion){b.other.text, b.path.text, .format = formats[i]}, true);
        const char *found = contents_of(&b, b.path.text, &length);
        assert_memory_equal(found + length - links, expected + expected_length - links, links);
        assert_links_read(&b, formats[i], kinds[0], formats[i] == GAUGE_NERSC);
    }
}

static void text_stays_text_in_xml(void **state)
{
    const bench b = bench_of(state);
    failure why;
    const gauge_contents contents = {32, .xlf_info = "", .record_xml = "</info> & \"é\" \xff\x01"};
    assert_succeeds(gauge_file_write(b.f->links, contents, b.path.text, &why), why);
    gauge_header header;
    assert_succeeds(gauge_file_read(b.f->links, &header, b.path.text, &why), why);
    char *strictly_parsed = fixture_own(b.f, xml_element(header.record_xml, NULL), free);
    gauge_header_release(&header);
    assert_non_null(strictly_parsed);
    assert_string_equal(fixture_own(b.f, xml_content(strictly_parsed, "info"), free),
                        "</info> & \"é\" \ufffd\ufffd");
}

static const plain_field *random_columns(const bench *b)
{
    plain_field *column = fixture_memory(b->f, PROPAGATOR_COLUMNS, sizeof *column);
    for (int i = 0; i < PROPAGATOR_COLUMNS; i++)
        column[i] = plain_of(b->f, fixture_gaussian(b->f, PARITY_BOTH));
    return column;
}

static void assert_columns(const bench *b, const char *path, const plain_field *column, int count,
                           int bits)
{
    field *psi = fixture_spinor(b->f, PARITY_BOTH);
    for (int i = 0; i < count; i++) {
        scidac_checksum checksum;
        failure why;
        const spinor_request wanted = {.index = i, .boundary = antiperiodic};
        assert_succeeds(propagator_read(psi, &checksum, path, wanted, &why), why);
        assert_below(plain_deviation(psi, column[i]), bits == 64 ? 8 * DBL_EPSILON : FLT_EPSILON);
    }
}

static void chromas_quark_fields_come_in_our_conventions(void **state)
{
    const bench b = bench_of(state);
    const plain_field *column = random_columns(&b);
    for (foreign_quarks kind = FOREIGN_FERMION; kind <= FOREIGN_PAIRS; kind++) {
        const int count = kind == FOREIGN_FERMION ? 1 : PROPAGATOR_COLUMNS;
        foreign_chroma(b.path.text, kind, column, source, 64);
        assert_columns(&b, b.path.text, column, count, 64);

        double norm2 = 0;
        for (int i = 0; i < count; i++)
            norm2 += pow(plain_norm(column[i]), 2);
        file_findings found;
        failure why;
        assert_succeeds(inspect(&found, &b, b.path.text, &why), why);
        assert_int_equal(found.spinors, count);
        assert_below(fabs(found.norm2 / norm2 - 1), 1e-13);

        const conversion narrowed = {b.path.text, b.other.text, 32, .to_chroma = true};
        assert_converts(&b, narrowed, false);
        assert_columns(&b, b.other.text, column, count, 32);
        assert_succeeds(inspect(&found, &b, b.other.text, &why), why);
        assert_int_equal(found.bits, 32);
    }
    replace(&b, "<hyperupper>1", "<hyperupper>2");
    assert_file_refused(&b, "not on the lattice");
}

/* Reading is tested above, so a round trip tests the writing. */
static void a_propagator_goes_to_tmlqcd_and_back(void **state)
{
    const bench b = bench_of(state);
    const plain_field *column = random_columns(&b);
    foreign_chroma(b.path.text, FOREIGN_PAIRS, column, source, 64);
    assert_converts(&b, (conversion){b.path.text, b.other.text, .to_chroma = false}, false);
    assert_columns(&b, b.other.text, column, PROPAGATOR_COLUMNS, 64);
    assert_converts(&b, (conversion){b.other.text, b.path.text, .to_chroma = true}, false);
    assert_columns(&b, b.path.text, column, PROPAGATOR_COLUMNS, 64);

    failure why;
    lime_file *file = lime_open(b.f->on.ranks, b.path.text, FILE_READ);
    const quark_origin origin = spinor_file_origin(file);
    free(origin.chroma_xml);
    assert_true(spinor_file_is_chroma(file));
    assert_succeeds(lime_close(file, &why), why);
    assert_exactly(origin.quark.kappa, 1 / 8.2);
    assert_exactly(origin.quark.csw, 1.3);
    assert_memory_equal(&origin.boundary, &antiperiodic, sizeof antiperiodic);
    assert_memory_equal(&origin.source, &source, sizeof source);
}

static void tmlqcds_wrong_lz_yields_to_the_length(void **state)
{
    const bench b = bench_of(state);
    const plain_field *column = random_columns(&b);
    foreign_chroma(b.other.text, FOREIGN_PROPAGATOR, column, source, 64);
    for (int bits = 32; bits <= 64; bits += 32) {
        assert_converts(&b, (conversion){b.other.text, b.path.text, bits, .to_chroma = false},
                        false);
        replace(&b, "<lz>6", "<lz>2");
        assert_columns(&b, b.path.text, column, PROPAGATOR_COLUMNS, bits);
    }
    replace(&b, "<lz>2", "<lz>4");
    assert_file_refused(&b, "2x4x4x8");
}

static void a_cut_between_records_is_noticed(void **state)
{
    const bench b = bench_of(state);
    foreign_chroma(b.path.text, FOREIGN_PAIRS, random_columns(&b), source, 32);
    lime_file *file = lime_open(b.f->on.ranks, b.path.text, FILE_READ);
    int64_t start[128] = {0};
    int records = 0;
    for (const lime_record *r = NULL; (r = lime_find(file, NULL, r));)
        start[records++] = r->offset - RECORD_HEADER_BYTES;
    failure why;
    assert_succeeds(lime_close(file, &why), why);
    assert_int_equal(records, 2 + 8 * PROPAGATOR_COLUMNS);
    for (int last = 1; last <= 9 && last < records; last++) {
        assert_int_equal(truncate(b.path.text, start[records - last]), 0);
        assert_file_refused(&b, "cut short");
    }
}

/* The file is sparse: a header that says so, a hole, and a second record. */
static void a_record_may_exceed_4_gib(void **state)
{
    const bench b = bench_of(state);
    const int64_t bytes = (INT64_C(5) << 30) + 8;
    const unsigned char length[8] = {0, 0, 0, 1, 0x40, 0, 0, 8};
    failure why;
    lime_file *file = lime_open(b.f->on.ranks, b.path.text, FILE_WRITE);
    lime_write_text(file, "after", LIME_ALONE, "text");
    assert_succeeds(lime_close(file, &why), why);
    size_t record_bytes;
    const char *record = contents_of(&b, b.path.text, &record_bytes);
    patch(&b, RECORD_HEADER_BYTES + bytes, record, record_bytes);
    patch(&b, 8, length, sizeof length);

    file = lime_open(b.f->on.ranks, b.path.text, FILE_READ);
    const lime_record *first = lime_find(file, NULL, NULL);
    assert_int_equal(first->bytes, bytes);
    assert_string_equal(lime_read_text(file, lime_find(file, NULL, first)), "text");
    assert_null(lime_read_text(file, first));
    assert_refused(lime_close(file, &why), why, "too long to be text");
}

int main(int argc, char **argv)
{
    const check_test tests[] = {
        ONCE(ildg_is_read_with_any_records_and_rows),
        ONCE(nersc_is_read_in_any_order_and_spelling),
        ONCE(milc_and_openqcd_are_read),
        ONCE(each_format_is_refused_when_cut_altered_or_misshapen),
        ONCE(a_wrong_header_is_refused),
        ONCE(links_are_written_as_others_do),
        ONCE(text_stays_text_in_xml),
        ONCE(chromas_quark_fields_come_in_our_conventions),
        ONCE(a_propagator_goes_to_tmlqcd_and_back),
        ONCE(tmlqcds_wrong_lz_yields_to_the_length),
        ONCE(a_cut_between_records_is_noticed),
        ONCE(a_record_may_exceed_4_gib),
    };
    return check_run(argc, argv, tests, ROWS(tests));
}
