/* arch/comm_mpi.h: the MPI behind a comm and a shared file, for the other MPI files of arch/. */
#ifndef ARCH_COMM_MPI_H
#define ARCH_COMM_MPI_H

#include <mpi.h>

#include "arch/shared_file.h"

MPI_Comm comm_handle(const comm *ranks);
MPI_Comm comm_node_handle(const comm *ranks);
MPI_File *shared_file_handle(shared_file *file);

/* Messages are counted in MPI_UINT64_T, which lets one reach 16 GiB. */
int comm_words_in(size_t bytes);

#endif
