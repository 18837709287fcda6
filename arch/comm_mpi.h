/* arch/comm_mpi.h: the MPI behind a comm, for the other MPI files of arch/. */
#ifndef ARCH_COMM_MPI_H
#define ARCH_COMM_MPI_H

#include <mpi.h>

#include "arch/comm.h"

MPI_Comm comm_handle(const comm *ranks);

#endif
