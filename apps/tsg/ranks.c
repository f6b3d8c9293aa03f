#include "ranks.h"

#include "../mpi/link.h"

#include <dlfcn.h>
#include <glob.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const mpi_link *joined;

static int number_in(const char *variable, int otherwise)
{
    const char *text = getenv(variable);
    return text && *text ? (int)strtol(text, nullptr, 10) : otherwise;
}

/* Without PMIx, the tasks of an srun are separate programs. */
ranks launched_ranks(void)
{
    if (getenv("OMPI_COMM_WORLD_SIZE"))
        return (ranks){number_in("OMPI_COMM_WORLD_RANK", 0), number_in("OMPI_COMM_WORLD_SIZE", 1),
                       number_in("OMPI_COMM_WORLD_LOCAL_RANK", 0), number_in("OMPI_COMM_WORLD_LOCAL_SIZE", 1)};
    if (getenv("PMIX_RANK"))
        return (ranks){number_in("PMIX_RANK", 0), number_in("SLURM_STEP_NUM_TASKS", 1), number_in("SLURM_LOCALID", 0),
                       1};
    return (ranks){.size = 1, .local_size = 1};
}

int threads_for_rank(ranks r)
{
    cpu_set_t allowed;
    const long fair = sysconf(_SC_NPROCESSORS_ONLN) / (r.local_size > 1 ? r.local_size : 1);
    const bool is_bound = sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) <= fair;
    if (is_bound)
        return CPU_COUNT(&allowed);
    return fair > 1 ? (int)fair : 1;
}

static size_t gpu_count(void)
{
    glob_t found = {};
    const size_t count = glob("/dev/nvidia[0-9]*", 0, nullptr, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

/* libnn takes the first GPU that is visible, so each rank sees only its own. */
void take_own_gpu(ranks r)
{
    static const char variable[] = "CUDA_VISIBLE_DEVICES";
    const char *visible = getenv(variable);
    char own[128] = "";
    if (visible) {
        const char *entry = visible;
        for (int i = 0; i < r.local_rank; i++)
            entry = strchr(entry, ',') ? strchr(entry, ',') + 1 : visible;
        snprintf(own, sizeof own, "%.*s", (int)strcspn(entry, ","), entry);
    } else {
        const size_t count = gpu_count();
        snprintf(own, sizeof own, "%zu", count > 0 ? (size_t)r.local_rank % count : 0);
    }
    setenv(variable, own, true);
}

nn_status join_ranks(nn_context *context)
{
    /* Open MPI's own plug-ins look for its names among the global ones. */
    void *library = dlopen("libtsg-mpi.so", RTLD_NOW | RTLD_GLOBAL);
    const mpi_link *link = library ? dlsym(library, "tsg_mpi_link") : nullptr;
    if (!link)
        return nn_fail(
            context, NN_ERROR_SYSTEM,
            "training on several ranks needs a build with Open MPI: install libopenmpi-dev and make again (%s)",
            dlerror());
    nn_team team;
    if (!link->join(&team))
        return nn_fail(context, NN_ERROR_SYSTEM, "cannot start MPI");
    joined = link;
    return nn_context_set_team(context, team);
}

void leave_ranks(int exit_code)
{
    if (joined)
        joined->leave(exit_code);
}
