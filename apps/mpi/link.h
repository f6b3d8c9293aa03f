/* What libtsg-mpi.so offers. `tsg` opens it only under mpirun, so that nobody else needs MPI. */
#pragma once

#include "nn.h"

typedef struct mpi_link {
    bool (*join)(nn_team *team);
    /* With a code other than 0 it ends every rank, and does not return. */
    void (*leave)(int exit_code);
} mpi_link;

[[gnu::visibility("default")]] extern const mpi_link tsg_mpi_link;
