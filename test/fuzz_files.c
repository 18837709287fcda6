/* test/fuzz_files.c: a target for libFuzzer that gives its input to every reader of binary files.
 * It needs the build without MPI; see the stage 'fuzz' of .ci/run. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/checkpoint.h"
#include "io/inspection.h"
#include "io/spinor_file.h"

/* That of the seeds. */
static const coordinates run_extent = {{2, 2, 2, 2}};

/* As maxtwist info: the lattice comes from the file. */
static void inspect(machine on, const char *path)
{
    file_survey survey;
    file_findings found;
    failure why;
    lattice *lat = survey_file(&survey, on.ranks, path, run_extent, &why)
                       ? lattice_new(on, survey.extent, (coordinates){{0}}, &why)
                       : NULL;
    if (!lat)
        return;
    inspect_file(&found, lat, survey.kind, path, &why);
    lattice_free(lat);
}

static void read_as_checkpoint(const lattice *lat, const char *path)
{
    field *links = field_new_links(lat);
    gauge_header header;
    chain_state state;
    bool found;
    failure why;
    if (gauge_file_read(links, &header, path, &why) &&
        checkpoint_state(&state, &found, &header, &why))
        checkpoint_record_of(&header);
    gauge_header_release(&header);
    field_release(links);
}

static void read_as_source(const lattice *lat, const char *path)
{
    field *psi = field_new_spinor(lat, PARITY_BOTH);
    failure why;
    lime_file *file = lime_open(lat->on.ranks, path, FILE_READ);
    free(spinor_file_origin(file).chroma_xml);
    spinor_file_read(file, psi,
                     (spinor_request){.allow_unchecked = true,
                                      .gauge = &(scidac_checksum){0},
                                      .boundary = {{1, 0.5}},
                                      .column = PROPAGATOR_COLUMNS - 1});
    lime_close(file, &why);
    field_release(psi);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const int descriptor = memfd_create("input", 0);
    if (write(descriptor, bytes, length) != (ssize_t)length)
        abort();
    const file_name path = file_name_of("/proc/self/fd/%d", descriptor);
    const machine on = {.isa = ISA_generic, .threads = 1, .ranks = comm_open(NULL, NULL)};
    failure why;
    lattice *lat = lattice_new(on, run_extent, (coordinates){{0}}, &why);
    inspect(on, path.text);
    read_as_checkpoint(lat, path.text);
    read_as_source(lat, path.text);
    lattice_free(lat);
    comm_close(on.ranks);
    close(descriptor);
    return 0;
}
