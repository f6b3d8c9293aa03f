/* Running as one of several ranks, under Open MPI's mpirun or Slurm's srun. */
#pragma once

#include "nn.h"

typedef struct ranks {
    int rank, size;             /* 0 of 1 without a launcher. */
    int local_rank, local_size; /* On this machine. */
} ranks;

ranks launched_ranks(void);

/* Ranks on one machine share its processors. */
int threads_for_rank(ranks r);
/* And its GPUs. Call it before any thread starts. */
void take_own_gpu(ranks r);

/* Makes the context one of the launched team, through libtsg-mpi.so. */
[[nodiscard]] nn_status join_ranks(nn_context *context);
/* If they were joined. After a failure it ends all ranks, and does not return. */
void leave_ranks(int exit_code);
