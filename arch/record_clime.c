/* Records through c-lime. Rank 0 alone touches the data, and holds one slice of a box at a time. */
#include "arch/record.h"

#include <errno.h>
#include CLIME_HEADER
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arch/memory.h"

/* Open on one record, and only on rank 0. After the first fault nothing more is moved. */
typedef struct {
    FILE *file;
    LimeReader *reader;
    LimeWriter *writer;
    int status, cause; /* c-lime's code and errno */
} stream;

static bool succeeds(stream *s, int status)
{
    if (s->status == LIME_SUCCESS && status != LIME_SUCCESS) {
        s->status = status;
        s->cause = errno;
    }
    return s->status == LIME_SUCCESS;
}

static stream open_record(const record_file *on, const lime_record *record)
{
    stream s = {.file = fopen(on->path, on->mode == FILE_READ ? "rb" : "r+b")};
    const off_t start = record->offset - RECORD_HEADER_BYTES;
    if (!succeeds(&s, s.file && fseeko(s.file, start, SEEK_SET) == 0 ? 0 : LIME_ERR_SEEK))
        return s;
    if (on->mode == FILE_READ) {
        s.reader = limeCreateReader(s.file);
        if (succeeds(&s, limeSetReaderPointer(s.reader, start)))
            succeeds(&s, limeReaderNextRecord(s.reader));
        return s;
    }
    LimeRecordHeader *header =
        limeCreateHeader((record->flags & LIME_BEGIN) != 0, (record->flags & LIME_END) != 0,
                         (char *)record->type, record->bytes);
    s.writer = limeCreateWriter(s.file);
    succeeds(&s, limeWriteRecordHeader(header, s.writer));
    limeDestroyHeader(header);
    return s;
}

static void close_record(stream *s)
{
    if (s->reader)
        limeDestroyReader(s->reader);
    if (s->writer) {
        /* After a seek, the writer no longer closes a record by itself. */
        succeeds(s, limeWriterCloseRecord(s->writer));
        limeDestroyWriter(s->writer);
        succeeds(s, fflush(s->file) || fsync(fileno(s->file)) ? LIME_ERR_WRITE : 0);
    }
    if (s->file)
        succeeds(s, fclose(s->file) ? LIME_ERR_CLOSE : 0);
}

static void move_bytes(stream *s, int64_t place, void *data, int64_t bytes)
{
    n_uint64_t moved = bytes;
    if (bytes == 0 || s->status != LIME_SUCCESS ||
        !succeeds(s, s->reader ? limeReaderSeek(s->reader, place, SEEK_SET)
                               : limeWriterSeek(s->writer, place, SEEK_SET)))
        return;
    succeeds(s, s->reader ? limeReaderReadData(data, &moved, s->reader)
                          : limeWriteRecordData(data, &moved, s->writer));
    succeeds(s, moved == (n_uint64_t)bytes ? 0 : LIME_EOR); /* c-lime drops a surplus quietly */
}

static size_t slice_bytes(const file_box *box)
{
    return (size_t)box->local[1] * box->local[2] * box->local[3] * box->site_bytes;
}

static void move_slice(stream *s, const file_box *box, int slice, char *sites)
{
    const int *L = box->global, *origin = box->origin;
    const int64_t row_bytes = (int64_t)box->local[3] * box->site_bytes;
    for (int i = 0; i < box->local[1]; i++)
        for (int j = 0; j < box->local[2]; j++, sites += row_bytes) {
            const int64_t row =
                ((int64_t)(origin[0] + slice) * L[1] + origin[1] + i) * L[2] + origin[2] + j;
            move_bytes(s, (row * L[3] + origin[3]) * box->site_bytes, sites, row_bytes);
        }
}

static void pass(comm *ranks, int partner, bool sending, void *data, size_t bytes)
{
    comm_swap(ranks, (comm_transfer){partner, partner, sending ? data : NULL, sending ? NULL : data,
                                     sending ? bytes : 0, sending ? 0 : bytes});
}

/* Transfers are in whole words. */
typedef union {
    file_box box;
    uint64_t alignment;
} box_message;

static void serve(stream *s, const record_file *on, int rank)
{
    box_message theirs;
    pass(on->ranks, rank, false, &theirs, sizeof theirs);
    const size_t bytes = slice_bytes(&theirs.box);
    char *sites = NEW(char, bytes);
    for (int slice = 0; slice < theirs.box.local[0]; slice++) {
        if (on->mode == FILE_WRITE)
            pass(on->ranks, rank, false, sites, bytes);
        move_slice(s, &theirs.box, slice, sites);
        if (on->mode == FILE_READ)
            pass(on->ranks, rank, true, sites, bytes);
    }
    free(sites);
}

static void move_box(stream *s, const record_file *on, char *sites, const file_box *box)
{
    const bool serving = comm_rank(on->ranks) == 0;
    const size_t bytes = slice_bytes(box);
    if (!serving)
        pass(on->ranks, 0, true, &(box_message){*box}, sizeof(box_message));
    for (int slice = 0; slice < box->local[0]; slice++)
        if (serving)
            move_slice(s, box, slice, sites + slice * bytes);
        else
            pass(on->ranks, 0, on->mode == FILE_WRITE, sites + slice * bytes, bytes);
    for (int rank = 1; serving && rank < comm_size(on->ranks); rank++)
        serve(s, on, rank);
}

bool record_move_clime(const record_file *on, const lime_record *record, void *data,
                       const file_box *box, failure *why)
{
    stream s = comm_rank(on->ranks) == 0 ? open_record(on, record) : (stream){0};
    if (box)
        move_box(&s, on, data, box);
    else if (s.file)
        move_bytes(&s, 0, data, record->bytes);
    close_record(&s);
    if (!box && on->mode == FILE_READ)
        comm_broadcast(on->ranks, data, record->bytes);
    return comm_agree(on->ranks,
                      s.status == LIME_SUCCESS ||
                          FAIL(why, "c-lime gave the error %d: %s", s.status, strerror(s.cause)),
                      why);
}
