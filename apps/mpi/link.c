/* libnn's team, on MPI. */
#include "link.h"

#include <mpi.h>

/* MPI counts in ints. */
static constexpr size_t most_at_once = 1 << 28;

static int at_once(size_t left)
{
    return (int)(left < most_at_once ? left : most_at_once);
}

static bool sum(void *, float *values, size_t count)
{
    for (size_t done = 0; done < count; done += most_at_once)
        if (MPI_Allreduce(MPI_IN_PLACE, values + done, at_once(count - done), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD))
            return false;
    return true;
}

static bool gather(void *, void *bytes, const size_t starts[])
{
    int size = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int rank = 0; rank < size; rank++)
        for (size_t at = starts[rank]; at < starts[rank + 1]; at += most_at_once)
            if (MPI_Bcast((char *)bytes + at, at_once(starts[rank + 1] - at), MPI_BYTE, rank, MPI_COMM_WORLD))
                return false;
    return true;
}

static bool join(nn_team *team)
{
    *team = (nn_team){.sum = sum, .gather = gather};
    int provided = 0;
    return MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided) == MPI_SUCCESS &&
           MPI_Comm_rank(MPI_COMM_WORLD, &team->rank) == MPI_SUCCESS &&
           MPI_Comm_size(MPI_COMM_WORLD, &team->size) == MPI_SUCCESS;
}

static void leave(int exit_code)
{
    if (exit_code == 0)
        MPI_Finalize();
    else
        MPI_Abort(MPI_COMM_WORLD, exit_code);
}

const mpi_link tsg_mpi_link = {join, leave};
